import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from device.cli.main import COMMANDS
from firmware_bridge.privileged import USB_MOUNTS, Privileged

FOLDER = Path(__file__).parents[2] / "systemd"
UNITS = sorted([*FOLDER.glob("*.service"), *FOLDER.glob("*.socket")])


def settings(unit):
    return dict(re.findall(r"^(\w+)=(.*)$", (FOLDER / unit).read_text(), re.MULTILINE))


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_accepts_every_unit(tmp_path):
    for unit in UNITS:  # it also requires that each program exists
        text = re.sub(r"/opt/holocyte/\w+/bin/\S+", "/bin/true", unit.read_text())
        (tmp_path / unit.name).write_text(text)
    command = ["systemd-analyze", "verify", "--recursive-errors=no", *tmp_path.iterdir()]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")


def test_the_sandbox_has_no_network_and_keeps_the_hardware():
    service = settings("holocyte.service")
    assert service["RestrictAddressFamilies"] == "AF_UNIX AF_NETLINK"
    assert (service["User"], service["ProtectSystem"]) == ("holocyte", "strict")
    assert not service.keys() & {"PrivateDevices", "DeviceAllow", "ProtectClock", "ProcSubset"}


def test_the_units_and_the_code_name_the_same_paths_and_commands():
    assert settings("holocyte-root.socket")["ListenStream"] == str(Privileged().address)
    assert settings("holocyte.service")["ReadWritePaths"] == str(USB_MOUNTS)
    assert f" {USB_MOUNTS}/%k" in (FOLDER / "90-holocyte.rules").read_text()
    for unit in ("holocyte.service", "holocyte-reset-pin.service"):
        assert shlex.split(settings(unit)["ExecStart"])[1] in COMMANDS
