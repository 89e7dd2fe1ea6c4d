from tests.device.workflow.bench import bench, blank

__all__ = ["bench", "blank"]
