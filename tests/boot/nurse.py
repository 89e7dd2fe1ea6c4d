"""Works the virtual instrument as a person does: she reads the screen and touches the panel."""

import re
import time
from datetime import UTC, datetime, timedelta

from tests.boot.machine import HEIGHT, PATIENCE_S, WIDTH, until

NAME, PIN = "EVA", "1234"
STALE_CLOCK = "2020-01-01"  # as on a Pi without a clock battery


class Nurse:
    def __init__(self, machine):
        self.machine = machine
        self.seen = {}

    def look(self):
        """What is on the screen: see `LOOK` in guest/eyes.py. It is empty without a screen."""
        self.seen = self.machine.agent("look") or {}
        if self.seen:
            self.seen["texts"] = [_plain(text) for text in self.seen["texts"]]
        return self.seen

    def wait(self, condition, what, patience_s=PATIENCE_S):
        """Until `condition` holds of what is seen. Returns its value."""

        def failure():
            self.machine.picture("failure")
            return f"{what}, but saw {self.seen.get('page')}: {self.seen.get('texts')}"

        def holds():
            if self.look().get("page", "Starting") == "Starting":
                time.sleep(1)  # each look takes the one processor from a start
            return self.seen and condition(self.seen)

        return until(holds, failure, patience_s, 0.3)

    def reads(self, words, patience_s=PATIENCE_S):
        """Waits for a text that holds these words, and returns it."""

        def found(seen):
            return next((text for text in seen["texts"] if words in text), None)

        return self.wait(found, repr(words), patience_s)

    def reaches(self, *pages):
        """Waits until one of these pages is at rest, and returns which."""
        return self.wait(lambda seen: seen["settled"] and seen["page"] in pages and seen["page"],
                         pages)  # fmt: skip

    def aim(self, name):
        """Waits for a button whose name is this or, failing that, holds it. Returns its place."""

        def found(seen):
            if seen["dimmed"]:  # a busy host can keep her from the screen for that long
                return self.touch((0.5, 0.05))
            return seen["settled"] and _button(seen, name)

        return _place(self.wait(found, f"the button {name!r}"))

    def touch(self, *places):
        """Returns once the screen has handled them, or has gone."""
        lifts = self.seen["lifts"] + len(places)
        for place in places:
            self.machine.touch(place)
        until(lambda: self.look().get("lifts", lifts) >= lifts, lambda: "the touch to be felt")

    def act(self, place):
        """Touches, and waits until the screen is at rest with other texts."""
        before = _without_clock(self.seen)
        self.touch(place)
        self.wait(lambda seen: seen["settled"] and _without_clock(seen) != before, "a change")

    def tap(self, *names):
        for name in names:
            self.touch(self.aim(name))

    def type(self, text):
        """On the screen's keys, which do not move."""
        self.aim(text[0])
        self.touch(*(_place(_button(self.seen, letter)) for letter in text))

    def enter(self, text, accept="Next"):
        self.type(text)
        self.tap(accept)

    def sign_in(self):
        self.tap(NAME)
        self.enter(PIN, "Sign in")
        self.wait(lambda seen: seen["page"] not in ("SignIn", "Pin"), "the sign-in")

    def set_up(self):
        """From the first start, with a stale clock, until the controls are due."""
        self.tap("Type a name")
        self.enter(NAME)
        self.enter(PIN)
        self.enter(PIN)
        self.reads("Set date and time")
        self.enter(f"{datetime.now(UTC):%Y%m%d%H%M}", "Set")
        self.tap("Calibrate", "Measure")
        self.reads("step 2 of 2")
        self.machine.load("beads")
        self.tap("Measure")
        self.reads("Calibration 1 is in use")
        self.reaches("Calibrating")
        self.machine.picture("calibrated")
        self.machine.load("empty")
        self.tap("Done", "Enter bead lot", "One lot for all")
        self.enter("L7")
        self.enter(f"{datetime.now(UTC) + timedelta(days=180):%Y%m%d}")
        self.reaches("Lots")
        self.tap("Back")

    def run_controls(self):
        for control, slide in (("Negative control", "negative"), ("HER2", "positive")):
            self.tap("Run controls", control)
            self.count(slide)
            self.reads("control passed", patience_s=0)
            self.tap("Done")
        self.reads("Ready")

    def begin(self, specimen_id):
        self.tap("New test")
        self.enter(specimen_id)
        self.tap("HER2", "Next")

    def put_in(self, slide):
        """The instrument first sees its holder empty."""
        self.machine.load("empty")
        self.reaches("Capture")
        self.machine.load(slide)

    def count(self, slide):
        """Changes the slide, and captures fields until it has its cells."""
        self.put_in(slide)
        while True:
            self.act(self.aim("Capture"))
            if self.seen["page"] != "Capture":
                return
            self.reads("Move to a new field", patience_s=0)
            self.machine.load(slide)

    def count_rest(self):
        """Counts the slides that a positive specimen still needs, and leaves the last one in."""
        while self.reaches("Swap", "Capture", "Result") != "Result":
            self.put_in("empty")
            self.count("negative" if "Put in the IgG slide" in self.seen["texts"] else "positive")

    def test(self, specimen_id):
        """Runs a positive specimen, as far as its result."""
        self.begin(specimen_id)
        self.count_rest()
        self.machine.load("empty")


def _plain(text):
    """Without the marks that keep right-to-left text apart."""
    return text.translate({0x2068: "", 0x2069: ""})


def _without_clock(seen):
    return [text for text in seen["texts"] if not re.fullmatch(r"[\d-]{10} [\d:]{5}", text)]


def _place(button):
    return button["x"] / WIDTH, button["y"] / HEIGHT


def _button(seen, name):
    """The topmost one that is enabled."""
    buttons = [(_plain(one["name"]), one) for one in reversed(seen["buttons"]) if one["enabled"]]
    exact = [one for its, one in buttons if its == name]
    near = [one for its, one in buttons if len(name) > 1 and name in its and "Chart" not in its]
    return next(iter(exact + near), None)
