"""Put a file, or a folder of files, in place so that a power cut leaves all of it or none."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path


def publish(root: Path, files: Mapping[str, bytes]) -> None:
    """Write and sync read-only files aside, then move them into `root` with one rename."""
    with tempfile.TemporaryDirectory(".part", ".", root) as scratch:
        for name, content in files.items():
            path = Path(scratch, name)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
            path.chmod(0o444)
        (entry,) = Path(scratch).iterdir()
        sync(*entry.glob("*"), entry)
        entry.replace(root / entry.name)
    sync(root, root.parent)


def sync(*paths: Path) -> None:
    """Flush each file, or each folder's list of names."""
    for path in paths:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
