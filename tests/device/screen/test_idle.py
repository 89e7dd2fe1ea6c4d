import pytest

from device.daemon import slide_change
from tests.device.screen.fingers import NEW_SLIDE

DIM_S = 240


def leave(bench, screen, seconds):
    bench.seconds += seconds
    screen.clock.seconds += seconds
    screen.wait()
    return bool(screen.named("dimmed"))


def test_the_screen_dims_before_it_locks_and_the_first_touch_starts_nothing(bench, screen):
    assert not leave(bench, screen, DIM_S - 1)
    assert leave(bench, screen, 1)
    screen.double_tap("New test", 0.3)
    assert (screen.page, screen.named("dimmed")) == ("Home", [])
    screen.tap("New test")
    assert screen.page == "Specimen"


@pytest.mark.parametrize(("lock_minutes", "dim_s"), [(1, 60), (3, 120), (60, 240)])
def test_it_dims_a_minute_before_the_sites_lock_within_bounds(bench, lock_minutes, dim_s):
    bench.do("set_site", "idle_minutes", str(lock_minutes))
    bench.seconds += dim_s - 1
    assert not bench.state["dimmed"]
    bench.seconds += 1
    assert bench.state["dimmed"]


def test_the_first_press_starts_the_camera_in_the_dark_and_captures_nothing(bench, screen):
    screen.tap("New test", "X", "Next", "HER2", "Next", NEW_SLIDE)
    assert leave(bench, screen, DIM_S)
    starts, prepare = [], bench.simulator.camera.prepare
    bench.simulator.camera.prepare = lambda *given: starts.append(prepare(*given))
    bench.light.clear_states()
    bench.press()
    assert not leave(bench, screen, 0)
    assert (len(starts), bench.state["test"]["captures"]) == (1, 0)
    assert not any(change.state for change in bench.light.states)
    assert bench.press()["captures"] == 1


def test_a_dimmed_instrument_stops_looking_into_its_holder(bench, screen):
    screen.tap("New test", "X", "Next", "HER2", "Next", NEW_SLIDE, "Capture", "Capture")
    station = bench.daemon._station
    assert slide_change.wanted_look(station)
    leave(bench, screen, DIM_S)
    assert not slide_change.wanted_look(station)
    screen.tap("Cancel")
    assert slide_change.wanted_look(station)
    assert not screen.named("dialog")


def test_a_locked_screen_dims_too_and_is_kept_awake_by_typing(bench, screen):
    assert leave(bench, screen, 3600)
    screen.tap("Demo")
    assert (screen.page, screen.named("dimmed")) == ("SignIn", [])
    screen.tap("Demo")
    for digit in "1234":
        assert not leave(bench, screen, DIM_S - 1)
        screen.tap(digit)


def test_a_scan_wakes_the_screen_and_is_read_whole(bench, screen):
    screen.tap("New test")
    assert leave(bench, screen, DIM_S)
    screen.scan("PP-2001")
    assert (screen.find("entry").property("text"), screen.named("dimmed")) == ("PP-2001", [])
