"""Signatures by OpenSSH's `ssh-keygen -Y`, which Raspberry Pi OS and most workstations have."""

import os
import subprocess
from pathlib import Path

from calibration.errors import CodedError

NAMESPACE = "holocyte-update"  # what the same key signed for another purpose is no update
SIGNER = "holocyte"  # the name that the installer gives each key
BEGIN, END = b"-----BEGIN SSH SIGNATURE-----\n", b"-----END SSH SIGNATURE-----\n"
LARGEST_BYTES = 4000  # enough for an 8,192-bit RSA key, and any pipe holds it


def sign(content: bytes, key: Path) -> bytes:
    """ssh-keygen asks for the key's passphrase itself."""
    command = ["ssh-keygen", "-q", "-Y", "sign", "-n", NAMESPACE, "-f", str(key)]
    done = subprocess.run(command, input=content, capture_output=True)
    if done.returncode:
        raise CodedError("bundle_not_signed", done.stderr.decode(errors="replace").strip())
    return done.stdout.replace(b"\r\n", b"\n")


def refusal(content: bytes, signature: bytes, keys: Path) -> str | None:
    """The fault's code, unless one of the allowed signers in `keys` signed this content."""
    if _passes(content, signature, "verify", "-f", str(keys), "-I", SIGNER):
        return None
    return (
        "update_other_key" if _passes(content, signature, "check-novalidate") else "update_altered"
    )


def _passes(content: bytes, signature: bytes, *check: str) -> bool:
    """The signature goes through a pipe, because a full card has no room for a file."""
    reading, writing = os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(signature)
    with os.fdopen(reading, "rb"):
        command = ["ssh-keygen", "-Y", *check, "-n", NAMESPACE, "-s", f"/dev/fd/{reading}"]
        done = subprocess.run(command, input=content, capture_output=True, pass_fds=[reading])
    return done.returncode == 0
