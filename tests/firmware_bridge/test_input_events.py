import random
import string

import pytest

from firmware_bridge.input_events import (
    ABS_X,
    ABS_Y,
    CAPS_LOCK,
    EV_ABS,
    EV_KEY,
    EV_SYN,
    FINGER_KEYS,
    Axis,
    Finger,
    Touch,
    Typist,
)
from tests.firmware_bridge.keys import strokes


@pytest.fixture
def typed():
    return []


@pytest.fixture
def typist(typed):
    typist = Typist(typed.append)
    typist.pause()
    return typist


def send(reader, events):
    for event in events:
        reader.take(*event)


def test_any_printable_code_is_read_as_it_was_scanned(typist, typed):
    rng, letters = random.Random(0), string.ascii_letters + string.digits + string.punctuation + " "
    codes = ["".join(rng.choices(letters, k=30)) + rng.choice("\r\t") for _ in range(50)]
    send(typist, strokes("".join(codes)))
    assert typed == codes


def test_the_key_codes_are_those_of_linux(typist, typed):
    send(typist, [(EV_KEY, code, 1) for code in (2, 16, 30, 44, 53, 71, 82, 14, 42, 11, 40, 96)])
    assert typed == ['1qaz/70\b)"\r']


def test_caps_lock_repeats_and_control_keys(typist, typed):
    control, bracket = 29, 27
    send(typist, [(EV_KEY, CAPS_LOCK, 1), *strokes("aB1"), (EV_KEY, 2, 2)])
    send(typist, [(EV_KEY, control, 1), (EV_KEY, bracket, 1), (EV_KEY, control, 0), *strokes("\r")])
    assert typed == ["Ab1\r"]


def test_a_typed_key_arrives_at_the_next_pause(typist, typed):
    send(typist, strokes("7"))
    assert not typed
    typist.pause()
    assert typed == ["7"]


def test_a_scan_that_lost_keys_is_dropped_whole_and_the_next_is_read(typist, typed):
    send(typist, strokes("PP-"))
    typist.lose()
    send(typist, strokes("01\rPP-2002\r"))
    assert typed == ["PP-2002\r"]


def test_a_scan_that_began_before_the_scanner_was_opened_is_dropped(typed):
    send(Typist(typed.append), strokes("2001\r"))
    assert not typed


@pytest.mark.parametrize("key", FINGER_KEYS)
def test_a_finger_is_placed_by_the_panels_own_range(key):
    touches = []
    finger = Finger(Axis(0, 100, 299), Axis(25, 0, 99), touches.append)
    send(finger, [(EV_ABS, ABS_X, 120), (EV_SYN, 0, 0)])
    send(finger, [(EV_KEY, key, 1), (EV_ABS, ABS_X, 200), (EV_SYN, 0, 0)])
    send(finger, [(EV_ABS, ABS_Y, 4000), (EV_KEY, key, 0), (EV_SYN, 0, 0), (EV_SYN, 0, 0)])
    assert touches == [Touch(0.5, 0.25, True), Touch(0.5, 0.99, False)]
