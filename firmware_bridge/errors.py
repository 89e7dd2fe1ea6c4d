"""The bridge's coded error. The operator's words for each code are in `device.faults`."""


class HardwareError(OSError):
    """A hardware fault with a stable code, and the particulars of this occurrence."""

    def __init__(self, code: str, detail: str = "") -> None:
        super().__init__(f"{code}: {detail}" if detail else code)
        self.code = code
        self.detail = detail
