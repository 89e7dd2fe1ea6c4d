"""A small simulated bead hologram on disk, and the options that describe it."""

import pytest

from device.cli.main import main

OPTICS = ("--wavelength-nm", 420, "--pixel-um", 2.24)
BEADS = ("--assay", "beads", *OPTICS)


@pytest.fixture(scope="session")
def hologram(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    assert main(["simulate", f"--out={folder}", "--size", "401", "353", "--cells=20"]) == 0
    return folder / "frames" / "0000.tif"
