"""The store's coded error. The operator's words for each code are in `device.faults`."""

from calibration.errors import CodedError


class StoreError(CodedError):
    """Something could not be stored, found or copied. Nothing is half done."""
