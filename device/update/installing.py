"""Root's part of an update. The version that is being replaced runs it.

The power may fail between any two steps. `finish` then runs at the next start, before the service,
and needs only the recorded phase to know what to do. It can itself be cut off and run again.
"""

import errno
import logging
import secrets
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

from calibration.errors import CodedError
from calibration.publishing import sync
from device.records.durable import PARTIAL, read_back
from device.update import data_copy
from device.update.bundle import Bundle, check_archive
from device.update.layout import (
    ABANDONED,
    INSTALLED,
    PREPARING,
    TRYING,
    UNDONE,
    Attempt,
    Installation,
)
from device.update.offer import require_room, suitable_bundles
from device.update.system import System

VERSIONS = "venv-"
_log = logging.getLogger(__name__)


def install(here: Installation, system: System, digest: str) -> None:
    """Installs the bundle with this digest, which is all that the service has a say in."""
    if here.fallback.is_symlink():
        return finish(here, system)
    _link(here.fallback, here.current.resolve())
    try:
        _update(here, system, digest)
    except Exception as error:
        _log.exception("The update failed")
        return finish(here, system, _coded(error))
    return finish(here, system)


def finish(here: Installation, system: System, fault: CodedError | None = None) -> None:
    """Goes back unless the new version has passed, and then removes what is no longer needed."""
    fault = fault or CodedError("update_interrupted")
    attempt = here.attempt()
    if attempt and attempt.phase == TRYING:
        _go_back(here, system)
        here.record(replace(attempt, phase=UNDONE, code=fault.code, detail=fault.detail))
    _link(here.fallback, here.current.resolve())  # before the old version is removed
    _remove_other_versions(here)
    _remove(here.incoming, here.data_copy, *here.prefix.glob(f"*{PARTIAL}"))
    if attempt and attempt.phase == PREPARING:  # only now is a full card sure to have room
        here.record(replace(attempt, phase=ABANDONED, code=fault.code, detail=fault.detail))
    system.sync()
    here.fallback.unlink()
    sync(here.prefix)
    _log.info("The update has ended: %s", here.attempt())
    system.start_service()


def _update(here: Installation, system: System, digest: str) -> None:
    attempt = here.record(Attempt(secrets.token_hex(4), here.version, ""))
    bundle = _chosen(here, digest)
    attempt = here.record(replace(attempt, new=bundle.manifest.version))
    with system.as_service():
        require_room(bundle, here)
    wheels = _unpack(bundle, here.incoming)
    attempt = here.record(replace(attempt, stage="update_build"))
    version = here.prefix / f"{VERSIONS}{attempt.token}"
    version.mkdir()
    system.prepare(wheels, version)
    _remove(here.incoming)
    system.sync()  # the slow one, while the screen still shows progress

    system.stop_service()
    _save_data(here, system)
    system.sync()
    attempt = here.record(replace(attempt, phase=TRYING))
    system.configure(version)
    _link(here.current, version)
    system.try_service()
    system.sync()
    here.record(replace(attempt, phase=INSTALLED))


def _chosen(here: Installation, digest: str) -> Bundle:
    for bundle in suitable_bundles(sorted(here.media.iterdir()), here):
        if bundle.digest == digest:
            return bundle
    raise CodedError("update_changed")


def _unpack(bundle: Bundle, incoming: Path) -> Path:
    """The service can write to the stick, so root opens only its own copy, and checks that."""
    _remove(incoming)
    incoming.mkdir(mode=0o700)
    archive = incoming / "archive.zip"
    with archive.open("xb") as copy:
        check_archive(bundle, copy=copy)
    sync(archive)
    if read_back(archive) != bundle.manifest.archive_sha256:
        raise CodedError("update_not_built")
    with zipfile.ZipFile(archive) as files:
        files.extractall(incoming / "wheels")
    archive.unlink()
    return incoming / "wheels"


def _save_data(here: Installation, system: System) -> None:
    _remove(here.data_copy)
    here.data_copy.mkdir(mode=0o700)
    system.hand_to_service(here.data_copy)
    try:
        with system.as_service():
            data_copy.save(here.data, here.data_copy)
    except (OSError, CodedError) as error:
        raise _coded(error, "update_backup_failed") from error


def _go_back(here: Installation, system: System) -> None:
    old = here.fallback.resolve()
    system.stop_service()
    _link(here.current, old)
    _remove_other_versions(here)  # which gives a full card room for the rest
    with system.as_service():
        data_copy.bring_back(here.data_copy, here.data)
    system.configure(old)
    system.sync()


def _coded(error: Exception, otherwise: str = "update_not_built") -> CodedError:
    if isinstance(error, CodedError) and error.code.startswith("update_"):
        return error
    full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    return CodedError("update_no_room" if full else otherwise)


def _link(link: Path, target: Path) -> None:
    staged = link.with_name("next")
    staged.unlink(missing_ok=True)
    staged.symlink_to(target)
    staged.replace(link)
    sync(link.parent)


def _remove_other_versions(here: Installation) -> None:
    _remove(*(one for one in here.prefix.glob(f"{VERSIONS}*") if not one.samefile(here.current)))


def _remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
