from firmware_bridge.errors import HardwareError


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
