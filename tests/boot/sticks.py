"""USB sticks as image files, made and read by the host with tools other than Linux's drivers."""

import subprocess
import tempfile
from pathlib import Path

SECTOR, FIRST_SECTOR = 512, 2048
START = SECTOR * FIRST_SECTOR
PARTITION_TYPES = {"vfat": "c", "exfat": "7"}


def _run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options)


class Stick:
    """It has one partition, of `vfat` (FAT32) or `exfat`."""

    def __init__(self, image, kind="vfat", size_mb=256):
        self.image, self.kind = Path(image), kind
        self.image.unlink(missing_ok=True)
        _run("truncate", f"--size={size_mb}M", self.image)
        _run("sfdisk", self.image, input=f"{FIRST_SECTOR},,{PARTITION_TYPES[kind]}")
        with tempfile.NamedTemporaryFile() as volume:
            volume.truncate(self.image.stat().st_size - START)
            _run(f"mkfs.{kind}", *(["-F32"] if kind == "vfat" else []), volume.name)
            _run("dd", f"if={volume.name}", f"of={self.image}", f"bs={START}", "seek=1",
                 "conv=sparse,notrunc")  # fmt: skip

    def put(self, *paths):
        """Copies files and folders to the top of a FAT stick."""
        _run("mcopy", "-so", "-i", f"{self.image}@@{START}", *paths, "::")

    def copy_to(self, folder):
        """Copies out all that it holds, and returns `folder`."""
        folder.mkdir(parents=True)
        _run("tsk_recover", "-a", "-o", str(FIRST_SECTOR), self.image, folder)
        return folder

    def damage(self):
        """What fsck finds, which includes a stick that was not unmounted. Empty if it is sound."""
        with tempfile.NamedTemporaryFile() as volume:
            _run("dd", f"if={self.image}", f"of={volume.name}", f"bs={START}", "skip=1",
                 "conv=sparse")  # fmt: skip
            command = [f"fsck.{self.kind}", "-n", volume.name]
            done = subprocess.run(command, capture_output=True, text=True)
        return done.stdout + done.stderr if done.returncode else ""
