import pytest

from tests.device.daemon.bench import bench, blank, panel
from tests.device.screen.fingers import screen_of
from tests.device.update.pi import maker

__all__ = ["bench", "blank", "maker", "panel"]


@pytest.fixture
def screen(bench):
    with screen_of(bench) as fingers:
        yield fingers
