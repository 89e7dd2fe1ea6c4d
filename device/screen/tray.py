"""The demo's slide chooser and mock button, for `pages/Tray.qml`."""

from PySide6.QtCore import QObject, Slot

from device.simulated.instrument import Simulator
from device.simulated.slides import SPECIMENS


class TrayPanel(QObject):
    def __init__(self, simulator: Simulator) -> None:
        super().__init__()
        self._simulator = simulator

    @Slot(result="QStringList")
    def slides(self) -> list[str]:
        return SPECIMENS[self._simulator.instrument.assay]

    @Slot(result=str)
    def loaded(self) -> str:
        return self._simulator.camera.slide

    @Slot(str)
    def load(self, slide: str) -> None:
        self._simulator.camera.slide = slide

    @Slot()
    def press(self) -> None:
        self._simulator.press_button()
