import os
import subprocess
import sys
from pathlib import Path

from device.cli import main

ANALYZE = ("analyze", "absent-µ.tif", "--assay=beads", "--wavelength-nm=420", "--pixel-um=2.24")


def run_with_output(stdout, **environment):
    return subprocess.run(
        [sys.executable, "-m", "device", *ANALYZE],
        stdout=stdout,
        stderr=subprocess.PIPE,
        env=os.environ | environment,
        text=True,
    )


def test_a_reader_that_has_left_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    ended = run_with_output(writing)
    os.close(writing)
    assert ended.returncode == 1 and "pipe" not in ended.stderr


def test_a_full_disk_under_standard_output_is_named():
    with Path("/dev/full").open("w") as full:
        ended = run_with_output(full)
    assert ended.returncode == 1
    assert "No space left" in ended.stderr and "Traceback" not in ended.stderr


def test_text_that_the_terminal_cannot_show_is_escaped():
    ended = run_with_output(subprocess.PIPE, PYTHONIOENCODING="ascii")
    assert ended.stdout.startswith("absent-\\xb5.tif: error")


def test_an_interrupt_while_a_command_loads_has_the_shells_status(monkeypatch):
    def interrupted(name):
        raise KeyboardInterrupt

    monkeypatch.setattr(main, "_module", interrupted)
    assert main.main(ANALYZE) == 130
