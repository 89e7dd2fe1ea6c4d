"""Coded errors. The operator's words for each code are in `device.faults`."""


class CodedError(Exception):
    """A fault with a stable code, and the particulars of this occurrence."""

    def __init__(self, code: str, detail: str = "") -> None:
        super().__init__(code, detail)
        self.code = code
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}" if self.detail else self.code


class InvalidFrame(CodedError, ValueError):
    """The frame was read, but gives no trustworthy result (status `invalid`)."""


class UnreadableFile(CodedError, OSError):
    """The file could not be used at all (status `error`)."""


class BadSetting(CodedError, ValueError):
    """An option or setting is missing or impossible (wrong usage)."""
