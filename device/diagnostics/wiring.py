"""From an instrument file to its parts."""

from contextlib import ExitStack, closing

import gpiozero

from calibration.instrument.settings import Instrument
from firmware_bridge.camera import Camera
from firmware_bridge.camera_process import CameraProcess
from firmware_bridge.errors import HardwareError
from firmware_bridge.light import Light
from firmware_bridge.pins import Button, Lid, board_pins
from firmware_bridge.rig import Rig


def wire_rig(instrument: Instrument, pins: gpiozero.Factory, camera: Camera) -> Rig:
    light, button = instrument.light, instrument.button
    with ExitStack() as opened:
        try:
            lid = None
            if instrument.lid is not None:
                lid = opened.enter_context(closing(Lid(instrument.lid.pin, pins)))
            rig = Rig(
                camera,
                opened.enter_context(closing(Light(light.pin, pins, light.max_on_s, lid))),
                Button(button.pin, pins, button.debounce_s),
                lid,
                light.settle_s,
            )
        except Exception as error:  # lgpio's errors derive from Exception alone
            raise HardwareError("gpio_unavailable", str(error)) from error
        opened.pop_all()
    return rig


def open_rig(instrument: Instrument) -> Rig:
    """The real hardware. The camera opens at the first capture, and again after any fault."""
    pins = board_pins()
    try:
        return wire_rig(instrument, pins, CameraProcess(instrument.camera.sensor))
    except HardwareError:
        pins.close()  # or it would keep the chip from the next attempt
        raise
