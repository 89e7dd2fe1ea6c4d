from tests.device.update.pi import here, maker

__all__ = ["here", "maker"]
