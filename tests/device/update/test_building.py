"""`holocyte bundle`. pip itself runs in `make test-boot`."""

import re
import zipfile
from pathlib import Path

import pytest

from device import __version__
from device.update import wheels
from device.update.changes import changes_in
from device.update.offer import suitable_bundles

PROJECT = Path(__file__).parents[3]
NEEDS = {
    "holocyte": ["numpy>=1.24", "old-python; python_version < '3.12'", "torch; extra == 'train'"],
    "old-python": ["arm; platform_machine == 'aarch64'", "colorama; sys_platform == 'win32'"],
}


def wheel(folder, name, version="1"):
    folder.mkdir(exist_ok=True)
    path = folder / f"{name.replace('-', '_')}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as files:
        lines = "".join(f"Requires-Dist: {one}\n" for one in NEEDS.get(name, []))
        files.writestr("its.dist-info/METADATA", lines)


@pytest.fixture
def pip(monkeypatch):
    """Like that of a workstation on which no condition holds, it gets only what it is asked for."""
    asked = []

    def run(verb, *words):
        asked.extend(words)
        if verb == "wheel":
            wheel(Path(words[2]), "holocyte", "0.3.0")
            return
        (to,) = (Path(word[7:]) for word in words if word.startswith("--dest="))
        for word in words:
            if not word.startswith("--"):
                wheel(to, "holocyte" if "/" in word else word.partition("=")[0])

    monkeypatch.setattr(wheels, "_pip", run)
    return asked


@pytest.fixture
def source(tmp_path):
    for name in (*wheels.SOURCE, "systemd"):
        (tmp_path / "source" / name).mkdir(parents=True)
    for name in (*wheels.SOURCE_FILES, "systemd/install.sh", "CHANGELOG.md"):
        (tmp_path / "source" / name).write_text("## 0.3.0\n\n- Counts faster\n")
    return tmp_path / "source"


@pytest.mark.parametrize(
    ("release", "numpy", "more"),
    [("trixie", "2.2.4", []), ("bookworm", "1.24.2", ["arm", "old_python"])],
)
def test_a_bundle_holds_what_the_pis_release_needs(
    holocyte, here, maker, source, pip, release, numpy, more
):
    stick = here.media / "sda1"
    words = "--os", release, "--key", maker.key, "--out", stick, "--source", source
    status, (said,) = holocyte("bundle", *words)
    assert (status, Path(said["file"]).name) == (0, f"holocyte-0.3.0-{release}-aarch64.update")
    held = {name.partition("-")[0] for name in zipfile.ZipFile(said["file"]).namelist()}
    assert held == {"holocyte", "install.sh", *more}
    assert {f"numpy=={numpy}", "--platform=manylinux_2_28_aarch64"} <= set(pip)
    assert ("--platform=manylinux_2_39_aarch64" in pip) == (release == "trixie")
    if release == "trixie":
        assert suitable_bundles([stick], here)[0].manifest.changes == {"0.3.0": ["Counts faster"]}


def test_no_bundle_is_left_without_its_source_key_or_changes(
    holocyte, maker, source, pip, tmp_path
):
    def refused(key, folder):
        words = "--os", "trixie", "--key", key, "--out", tmp_path / "out", "--source", folder
        return holocyte("bundle", *words)[1][0]["reason"]["code"]

    assert refused(maker.key, tmp_path) == "bundle_no_source"
    assert refused(tmp_path / "absent", source) == "bundle_not_signed"
    assert refused(source / "README.md", source) == "bundle_not_signed"
    (source / "CHANGELOG.md").write_text("## 0.2.0\n\n- Older\n")
    assert refused(maker.key, source) == "bundle_no_changes"
    assert not list(tmp_path.glob("out/*"))


def test_the_changelog_becomes_plain_lines():
    text = (
        "# Changelog\n\n## Unreleased\n\n- Not yet\n\n## 1.2 (2027-03-01)\n\n### Added\n\n"
        "- **Bold** `code`, [a link](docs/a.md)\n  and more.\n1. A step\n\n"
        "| Change | What to do |\n|---|---|\n| This | That |\n"
    )
    lines = ["Added:", "Bold code, a link and more.", "1. A step", "This → That"]
    assert changes_in(text) == {"1.2": lines}


def test_this_version_has_changes_to_show_and_is_built_from_what_the_installer_copies():
    assert changes_in((PROJECT / "CHANGELOG.md").read_text("utf-8"))[__version__]
    copied = re.search(r'cp -r (device [^"]*)', (PROJECT / "systemd/install.sh").read_text())[1]
    assert copied.replace("\\", "").split() == [*wheels.SOURCE, *wheels.SOURCE_FILES]
