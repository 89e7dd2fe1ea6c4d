"""The real light, button and lid on gpiozero's mock pins."""

import signal
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from gpiozero.pins.mock import MockFactory

from calibration.instrument.file import load_instrument
from device.diagnostics import light_off
from device.diagnostics.wiring import wire_rig
from firmware_bridge.errors import HardwareError
from firmware_bridge.light import Light
from firmware_bridge.pins import board_pins, header_chip

LASER = load_instrument(Path("off-axis"))
LIGHT, BUTTON, LID = 26, 16, 20


class Camera:
    """Its frame is the light's state during each call."""

    def __init__(self, pins):
        self.light = pins.pin(LIGHT)
        self.meanwhile = lambda: None

    def prepare(self, exposure_us, gain):
        self.seen = [self.light.state]

    def capture(self):
        self.seen.append(self.light.state)
        self.meanwhile()
        self.seen.append(self.light.state)
        return self.seen

    def close(self):
        pass


@pytest.fixture
def pins():
    return MockFactory()


@pytest.fixture
def rig(pins):
    rig = wire_rig(LASER, pins, Camera(pins))
    pins.pin(LID).drive_low()
    yield rig
    rig.close()


def history(pins):
    return [bool(change.state) for change in pins.pin(LIGHT).states]


def test_the_light_is_on_for_the_frame_and_at_no_other_time(rig, pins):
    assert rig.capture(1000, 1) == [False, True, True]
    assert rig.capture(1000, 1, lit=False) == [False, False, False]
    assert history(pins) == [False, True, False]


@pytest.mark.parametrize("error", [HardwareError("camera_timeout"), KeyboardInterrupt()])
def test_the_light_is_off_after_an_exception(rig, pins, error):
    def fail():
        raise error

    rig.camera.meanwhile = fail
    with pytest.raises(type(error)):
        rig.capture(1000, 1)
    assert history(pins) == [False, True, False]


@pytest.mark.parametrize("lit", [True, False])
def test_no_frame_is_taken_with_the_lid_open(rig, pins, lit):
    pins.pin(LID).drive_high()
    with pytest.raises(HardwareError, match="lid_open"):
        rig.capture(1000, 1, lit)
    assert history(pins) == [False]


def test_a_lid_that_opens_for_an_instant_cuts_the_light_and_spoils_the_frame(rig, pins):
    rig.camera.meanwhile = lambda: (pins.pin(LID).drive_high(), pins.pin(LID).drive_low())
    with pytest.raises(HardwareError, match="lid_open"):
        rig.capture(1000, 1)
    assert rig.camera.seen == [False, True, False]
    rig.camera.meanwhile = lambda: None
    assert rig.capture(1000, 1) == [False, True, True]


def test_an_unwired_lid_counts_as_open(pins):
    rig = wire_rig(LASER, pins, Camera(pins))
    assert not rig.lid.shut
    rig.close()


def test_the_light_is_cut_while_the_camera_still_hangs(pins):
    light = Light(LIGHT, pins, max_on_s=0.05)
    with pytest.raises(HardwareError, match="light_timeout"), light.held():
        for timer in threading.enumerate():
            if isinstance(timer, threading.Timer):
                timer.join(30)
        during = history(pins)
    assert during == [False, True, False]


def test_a_closed_light_cannot_come_on_again(rig):
    rig.light.close()
    with pytest.raises(HardwareError, match="stopping"):
        rig.capture(1000, 1)


def test_one_press_is_one_call_and_the_pin_is_debounced(rig, pins):
    presses = []
    rig.button.on_press(lambda: presses.append(1))
    pins.pin(BUTTON).drive_low()
    pins.pin(BUTTON).drive_high()
    assert presses == [1]
    assert pins.pin(BUTTON).bounce == 0.03  # lgpio does the filtering; mock pins only store it


def test_a_pin_in_use_is_a_plain_fault_and_leaves_no_other_pin_claimed(pins):
    other = Light(BUTTON, pins, 1)
    with pytest.raises(HardwareError, match="gpio_unavailable"):
        wire_rig(LASER, pins, Camera(pins))
    other.close()
    wire_rig(LASER, pins, Camera(pins)).close()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_puts_the_light_out_before_anything_else(number):
    program = f"""
import os, signal
from gpiozero.pins.mock import MockFactory
from firmware_bridge.light import Light, off_on_signals
pins = MockFactory()
light = Light(26, pins, 60)
def report():
    print([int(change.state) for change in pins.pin(26).states][:3], flush=True)
    os._exit(0)
off_on_signals(light.close, then=report)
with light.held():
    signal.raise_signal({number})
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[0, 1, 0]\n"


def test_the_services_last_step_lowers_a_pin_that_a_killed_daemon_left_high(pins, monkeypatch):
    pins.pin(LIGHT).output_with_state(True)
    monkeypatch.setattr(light_off, "board_pins", lambda: pins)
    light_off.light_off(Path("imx477"))
    assert history(pins) == [False, True, False]


def test_lgpio_starts_in_a_scratch_folder_and_its_own_error_is_shown(tmp_path, monkeypatch):
    (tmp_path / "lgpio.py").write_text("open('.lgd-nfy0', 'w'); raise Exception('no gpiochip')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(HardwareError, match="gpio_unavailable: no gpiochip"):
        board_pins()
    assert Path.cwd() == tmp_path
    assert not (tmp_path / ".lgd-nfy0").exists()


@pytest.mark.parametrize("label", ["pinctrl-rp1", "pinctrl-bcm2711"])
def test_the_header_is_found_by_its_label_whatever_its_number(tmp_path, label):
    labels = {0: None, 10: "gpio-brcmstb@107d508500", 15: label, 4: "raspberrypi-exp-gpio"}
    opened = set()

    def gpiochip_open(number):
        if labels[number] is None:
            raise PermissionError
        opened.add(number)
        return number

    lgpio = SimpleNamespace(
        error=PermissionError,
        gpiochip_open=gpiochip_open,
        gpio_get_chip_info=lambda handle: [0, 54, f"gpiochip{handle}", labels[handle]],
        gpiochip_close=opened.remove,
    )
    for number in labels:
        (tmp_path / f"gpiochip{number}").touch()
    assert (header_chip(lgpio, tmp_path), opened) == (15, set())
