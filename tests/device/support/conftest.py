from tests.device.daemon.bench import bench, blank
from tests.device.update.pi import maker

__all__ = ["bench", "blank", "maker"]
