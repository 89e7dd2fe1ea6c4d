import shutil

import pytest

from device.cli.main import main
from tests.device.learning.sites import LARGE_BEADS, labelled_site


@pytest.fixture(scope="session")
def labelled(tmp_path_factory):
    return labelled_site(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="session")
def _folders(labelled, tmp_path_factory):
    imported, retrained = (tmp_path_factory.mktemp("site") / "data" for _ in range(2))
    table = str(labelled / "labels.csv")
    assert (
        main(["label", "import", table, f"--data={imported}", *LARGE_BEADS.options(labelled)]) == 0
    )
    shutil.copytree(imported, retrained)
    assert main(["retrain", f"--data={retrained}"]) == 0
    return imported, retrained


@pytest.fixture
def imported(_folders, tmp_path, capsys):
    """A data folder that holds those labels."""
    capsys.readouterr()
    return shutil.copytree(_folders[0], tmp_path / "imported")


@pytest.fixture
def retrained(_folders, tmp_path, capsys):
    """The same, with site model 1 active."""
    capsys.readouterr()
    return shutil.copytree(_folders[1], tmp_path / "retrained")
