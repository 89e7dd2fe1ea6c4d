from tests.device.daemon.bench import bench, blank, panel
from tests.device.update.pi import maker

__all__ = ["bench", "blank", "maker", "panel"]
