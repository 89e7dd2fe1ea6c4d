from dataclasses import replace

from gpiozero.pins.mock import MockFactory

from device.daemon.machine import with_pins
from device.diagnostics import wiring
from device.simulated.instrument import Simulator, simulated_instrument
from firmware_bridge.errors import HardwareError
from tests.device.daemon.bench import raising


def test_a_failed_attempt_does_not_keep_the_pin_from_the_next(tmp_path, monkeypatch):
    pins, simulator = MockFactory(), Simulator(simulated_instrument("beads"))
    machine = replace(simulator.machine(tmp_path), rig=HardwareError("gpio_unavailable"))
    monkeypatch.setattr(wiring, "board_pins", lambda: pins)
    with monkeypatch.context() as kernel:
        kernel.setattr(pins, "pin", lambda _: raising(OSError("GPIO busy"))())
        machine = with_pins(machine)
    assert machine.rig.detail == "GPIO busy"
    with_pins(machine).rig.close()


def test_pins_that_could_not_be_opened_are_tried_at_each_self_test(bench):
    attempts = []

    def open_rig(_):
        attempts.append(len(attempts))
        if len(attempts) < 3:
            raise HardwareError("gpio_unavailable", "no chip yet")
        return bench.simulator.rig

    bench.stop()
    bench.start(rig=HardwareError("gpio_unavailable"), open_rig=open_rig)
    bench.do("self_test")
    assert bench.refusal("begin_calibration") == "gpio_unavailable"
    bench.do("self_test")
    bench.do("self_test")
    assert len(attempts) == 3

    bench.begin()
    bench.do("slide_swapped")
    assert bench.press()["captures"] == 1
    bench.daemon.close_light()
    assert bench.press()["refusal"]["code"] == "stopping"
