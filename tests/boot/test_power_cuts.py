"""Twenty power cuts. Each is timed by the writes that the card and stick have received.

Each job that was cut is done again on the same stick, which only the instrument ever repairs.
"""

import hashlib
import json
import os
import re
import time

from tests.boot.exports import finished_exports, sound_backups
from tests.boot.nurse import STALE_CLOCK, Nurse
from tests.boot.sticks import Stick

# A number is a share of the job's writes. After the stick's release, only the card is written to.
MOMENTS = {
    "capture": [0.55, "announced", 0.15, 0.85, 0, 0.35, 0.7],
    "export": [0.5, 0.3, "released", 0.9, 0.1, "announced", 0.7],
    "archive": [0.4, 0.65, "released", "released", 0.85, 0.15],
}
WRITES_AFTER_RELEASE = [0, 6, 12]
ROUNDS = int(os.environ.get("ROUNDS", 7))  # of one cut in each job; the seventh has no archive
ANNOUNCEMENTS = {"capture": "HER2 is ", "export": "Safe to remove", "archive": "Safe to remove"}


class Site:
    """An instrument, and all that its screen has told the nurse."""

    def __init__(self, machine):
        self.machine, self.nurse = machine, Nurse(machine)
        self.results, self.exports, self.writes_of = {}, set(), {}
        self._specimens = 0
        self._after_release = iter(WRITES_AFTER_RELEASE)

    def commission(self):
        self.machine.switch_on(clock=STALE_CLOCK)
        self.nurse.set_up()
        self.nurse.run_controls()

    def switch_on(self):
        self.machine.switch_on()
        self.nurse.sign_in()
        self.nurse.tap("More", "Check the records")
        self.nurse.reads("Every record is sound")
        self.nurse.tap("Back", "Back")
        assert self.machine.shell("systemctl show -P NRestarts holocyte") == "0"

    def aim(self, job, stick):
        """Goes as far as the last touch, and returns its place."""
        nurse = self.nurse
        if job == "capture":
            self._specimens += 1
            nurse.begin(f"S{self._specimens}")
            nurse.count("negative")
            nurse.put_in("positive")
            return nurse.aim("Capture")
        if not self.machine.stick:
            self.machine.plug(stick)
        self.machine.wait_until_mounted()
        nurse.tap("USB")
        if job == "export":
            return nurse.aim("Export with frames")
        nurse.tap("Archive and free space")
        return nurse.aim("Archive")

    def hear(self, job):
        self.nurse.reads(ANNOUNCEMENTS[job], patience_s=0)
        texts = " ".join(self.nurse.seen["texts"])
        if job == "capture":
            assert "HER2 is elevated" in texts
            self.results[re.search(r"T\d{6}", texts)[0]] = f"S{self._specimens}", "elevated"
        elif job == "export":
            self.exports.add(re.search(r"Folder: (\S+)", texts)[1])

    def leave(self, job):
        if job == "capture":
            self.machine.load("empty")
            self.nurse.tap("Done")
        else:
            self.machine.pull()
            self.nurse.tap("OK", "Back")

    def do(self, job, stick):
        """Returns how many writes it took."""
        place, before = self.aim(job, stick), self.machine.writes()
        self.nurse.act(place)
        self.hear(job)
        writes = self.machine.writes() - before
        self.leave(job)
        return writes

    def cut(self, job, stick, moment):
        place, before = self.aim(job, stick), self.machine.writes()
        if moment == "announced":
            self.nurse.act(place)
            self.hear(job)
        elif moment == "released":
            self.machine.touch(place)
            self.machine.shell(
                "findmnt --poll=umount --types vfat,exfat --first-only --timeout 300000"
            )
            self.machine.await_writes(self.machine.writes() + next(self._after_release))
        else:
            self.machine.touch(place)
            self.machine.await_writes(before + moment * self.writes_of[job, stick.kind])
        writes = self.machine.writes() - before
        self.machine.cut_power()
        return writes

    def make_good(self, job, stick):
        """Finishes what was cut, and returns whether anything was left to do."""
        nurse = self.nurse
        nurse.reaches("Home")
        if job == "capture":
            if left := "Resume" in nurse.seen["texts"]:
                nurse.tap("Resume", "Next: HER2")
                nurse.count_rest()
                self.hear(job)
                self.leave(job)
            return left
        due = "SELECT count(*) FROM files WHERE kind = 'frame' AND NOT pruned"
        nurse.tap("USB")
        nurse.reaches("Usb")
        left = (
            self.query(due) != [[0]]
            if job == "archive"
            else "Not exported yet: 0" not in nurse.seen["texts"]
        )
        nurse.tap("Back")
        if left or job == "archive":
            self.do(job, stick)
        else:
            self.machine.pull()
        return left

    def query(self, sql):
        program = (
            "import json, sqlite3; store = 'file:/var/lib/holocyte/holocyte.sqlite?mode=ro'\n"
            f"print(json.dumps(sqlite3.connect(store, uri=True).execute({sql!r}).fetchall()))"
        )
        return json.loads(self.machine.shell(f"python3 -S <<'END'\n{program}\nEND"))

    def require_results(self):
        stored = self.query("SELECT id, result FROM results")
        outcomes = {f"T{number:06}": json.loads(result)["outcome"] for number, result in stored}
        assert {
            name: outcome for name, (_, outcome) in self.results.items()
        }.items() <= outcomes.items()


def test_after_each_cut_it_comes_back_with_all_that_it_announced(new_machine, tmp_path):
    site = Site(new_machine())
    sticks = [Stick(site.machine.folder / f"{kind}.img", kind) for kind in ("vfat", "exfat")]
    site.commission()
    for stick in sticks:
        site.do("archive", stick)  # the first is larger than the rest
    for stick in sticks:
        site.writes_of |= {(job, stick.kind): site.do(job, stick) for job in MOMENTS}

    cuts = [
        (job, sticks[turn % 2], moments[turn])
        for turn in range(ROUNDS)
        for job, moments in MOMENTS.items()
        if turn < len(moments)
    ]
    broken_off = dict.fromkeys(MOMENTS, 0)
    for number, (job, stick, moment) in enumerate(cuts, 1):
        writes, began_s = site.cut(job, stick, moment), time.monotonic()
        site.switch_on()
        back_s = time.monotonic() - began_s
        site.require_results()
        broken_off[job] += (left := site.make_good(job, stick))
        print(
            f"cut {number}: {job}, {stick.kind}, at {moment}, after {writes} writes of about "
            f"{site.writes_of[job, stick.kind]}; {'broken off' if left else 'already done'}; "
            f"back and checked in {back_s:.0f} s",
            flush=True,
        )
    assert min(broken_off.values()) >= ROUNDS / 2, "too few cuts fell inside their job"

    lines = site.machine.shell("holocyte results --json").splitlines()
    stored = {one["name"]: (one["specimen_id"], one["outcome"]) for one in map(json.loads, lines)}
    assert site.results.items() <= stored.items()
    for stick in sticks:
        site.do("archive", stick)  # so that each is last ejected, and not pulled
    archived = {sha256 for (sha256,) in site.query("SELECT sha256 FROM files WHERE pruned")}
    site.machine.shut_down()

    summaries, held = {}, set()
    for stick in sticks:
        summaries |= finished_exports(copy := stick.copy_to(tmp_path / stick.kind))
        for backup in sound_backups(copy):
            files = filter(lambda path: path.is_file(), backup.rglob("*"))
            held |= {hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
        assert not stick.damage()
    rows = [row for summary in summaries.values() for row in summary]
    assert site.exports <= summaries.keys()
    assert (
        site.results.items() <= {r["name"]: (r["specimen_id"], r["outcome"]) for r in rows}.items()
    )
    assert archived and archived <= held
    print(
        f"{len(site.results)} results, {len(site.exports)} exports, {len(archived)} archived files"
    )
