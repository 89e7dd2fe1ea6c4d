"""The input events that a barcode scanner sends."""

from firmware_bridge.input_events import EV_KEY, LETTERS

SHIFT = 42


def strokes(text):
    for letter in text:
        code, pair = min((code, pair) for code, pair in LETTERS.items() if letter in pair)
        held = [code] if letter == pair[0] else [SHIFT, code]
        yield from ((EV_KEY, key, 1) for key in held)
        yield from ((EV_KEY, key, 0) for key in reversed(held))
