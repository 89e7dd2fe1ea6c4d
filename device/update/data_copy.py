"""A copy of the data folder on the card itself, to which a failed update goes back.

Frames are nearly all of the folder, and are never changed once written. They are kept by hard
links, which take no room. Going back uses links for everything, so a full card cannot prevent it.
"""

import errno
import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from calibration.errors import CodedError
from calibration.publishing import sync
from device.records.database import BALLAST, DATABASE
from device.records.durable import read_back
from device.records.files import FILES
from device.records.lock import holding

OF_THE_FILE_SYSTEM = "lost+found"


def copied_bytes(data: Path, copy: Path) -> int:
    """The room that `save` needs."""
    linkable = data.stat().st_dev == copy.parent.stat().st_dev
    return sum(
        path.lstat().st_size
        for path in _tree(data)
        if not (linkable and _is_linked(path.relative_to(data)))
    )


def save(data: Path, copy: Path) -> None:
    """`copy` is an empty folder. Whatever is not linked is read back from the card."""
    with holding(data):
        for path in _tree(data):
            relative = path.relative_to(data)
            if _duplicate(path, copy / relative, link=_is_linked(relative)):
                sync(copy / relative)
                if read_back(copy / relative) != read_back(path):
                    raise CodedError("update_backup_failed")


def bring_back(copy: Path, data: Path) -> None:
    """The folder itself stays, and the copy is left whole, so this can be cut off and run again."""
    for path in reversed(list(_tree(data, unlock=True))):
        (path.rmdir if _is_folder(path) else path.unlink)()
    # The database comes last, so that half a folder is never opened.
    for path in sorted(_tree(copy), key=lambda path: path == copy / DATABASE):
        _duplicate(path, data / path.relative_to(copy), link=True)


def _tree(folder: Path, *, unlock: bool = False) -> Iterator[Path]:
    """Each folder comes before what it holds. No link is followed."""
    for path in sorted(folder.iterdir()):
        if path.name != OF_THE_FILE_SYSTEM:
            yield path
            if _is_folder(path):
                if unlock:
                    path.chmod(stat.S_IRWXU)
                yield from _tree(path, unlock=unlock)


def _is_folder(path: Path) -> bool:
    return stat.S_ISDIR(path.lstat().st_mode)


def _is_linked(relative: Path) -> bool:
    return FILES in relative.parts[:-1] or relative.name == BALLAST


def _duplicate(source: Path, target: Path, *, link: bool) -> bool:
    """Returns whether a file's content was copied."""
    mode = source.lstat().st_mode
    if stat.S_ISDIR(mode):
        target.mkdir(stat.S_IMODE(mode) | stat.S_IRWXU)
    elif stat.S_ISLNK(mode):
        target.symlink_to(source.readlink())
    elif stat.S_ISREG(mode) and not (link and _linked(source, target)):
        shutil.copy2(source, target)
        return True
    return False


def _linked(source: Path, target: Path) -> bool:
    """A link fails where the data has a drive of its own, or the file is another user's."""
    try:
        os.link(source, target)
    except OSError as error:
        if error.errno not in (errno.EXDEV, errno.EPERM):
            raise
        return False
    return True
