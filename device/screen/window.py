"""The Qt Quick window: on a panel, on a desktop, or off-screen for pictures and tests."""

import os
import signal
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import (
    QCoreApplication,
    QEvent,
    QMetaObject,
    QObject,
    Qt,
    QTimer,
    QUrl,
)
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtQuick import QQuickView

from calibration.instrument.settings import ScreenSettings
from device.screen.bridge import Backend, Bridge
from device.screen.field.viewer import FieldPictures, Viewer
from device.screen.panel import Panel
from device.screen.pictures import InlinePictures
from device.screen.translation import Translators
from firmware_bridge.watchdog import Watchdog

QML = Path(__file__).with_name("qml")
SIGNAL_POLL_S = 0.2  # Python handles a signal only when Qt lets Python code run


class Window:
    """`objects` are further names for QML. Translations are read from the folder `data`."""

    def __init__(
        self,
        backend: Backend,
        screen: ScreenSettings,
        data: Path,
        objects: Mapping[str, QObject] | None = None,
        monotonic: Callable[[], float] = time.monotonic,
    ) -> None:
        os.environ.setdefault("QT_QUICK_BACKEND", "software")
        on_panel = os.environ.get("QT_QPA_PLATFORM") == "linuxfb"
        words = ["holocyte", *(["-platform", "offscreen"] if on_panel else [])]
        self._app = QGuiApplication.instance() or QGuiApplication(words)
        self._backend, self._language = (
            backend,
            backend.state["site"]["language"] or screen.language,
        )
        self._translators = Translators(data)
        self._translators.speak(self._language)
        bridge, self.viewer = Bridge(backend, monotonic), Viewer(backend.viewfinder)
        bridge.changed.connect(self._follow)
        self._objects = {"bridge": bridge, "viewer": self.viewer, **(objects or {})}
        self.view = QQuickView()
        for name, value in self._objects.items():
            self.view.rootContext().setContextProperty(name, value)
        self.view.engine().addImageProvider("png", InlinePictures())
        self.view.engine().addImageProvider("field", FieldPictures(self.viewer))
        self.view.setTitle("Holocyte")
        self.view.setResizeMode(QQuickView.ResizeMode.SizeRootObjectToView)
        self.view.resize(screen.width_px, screen.height_px)
        self.view.setInitialProperties({"rotationDeg": screen.rotation_deg})
        self.view.setSource(QUrl.fromLocalFile(QML / "Main.qml"))
        if self.view.errors():
            raise RuntimeError("\n".join(error.toString() for error in self.view.errors()))
        self._panel = Panel(self.view, screen.framebuffer) if on_panel else None
        self.view.show()

    def _follow(self) -> None:
        self.viewer.follow()
        if self._panel:
            self._panel.dim(self._backend.state["dimmed"])
        if (code := self._backend.state["site"]["language"]) not in ("", self._language):
            self._language = code
            self._translators.speak(code)
            self.view.engine().retranslate()

    def run(self, watchdog: Watchdog) -> None:
        """Until `quit`. Fed from here, the watchdog also notices a frozen screen."""
        timer = QTimer()
        timer.timeout.connect(watchdog.feed)
        timer.start(round(1000 * min(SIGNAL_POLL_S, watchdog.interval_s)))
        for number in (signal.SIGINT, signal.SIGTERM):
            if signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
                signal.signal(number, lambda *_: self.quit())
        watchdog.ready()
        self._app.exec()
        watchdog.stopping()

    def quit(self) -> None:
        """From any thread, and even before `run`."""
        QMetaObject.invokeMethod(self._app, "quit", Qt.ConnectionType.QueuedConnection)

    def catch_up(self) -> None:
        """Handle all that is waiting, for a caller that does not `run`."""
        self._app.processEvents()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def picture(self) -> QImage:
        """What is on the screen. Drawing lays the page out, which may change it once more."""
        self.catch_up()
        self.view.grabWindow()
        self.catch_up()
        return self.view.grabWindow()

    def save_picture(self, path: Path) -> None:
        self.catch_up()
        self.viewer.wait()
        if not self.picture().save(str(path)):
            raise OSError(f"{path} could not be written")

    def close(self) -> None:
        """The pages go first, while the objects that they are bound to still exist."""
        self._objects["bridge"].blockSignals(True)
        if self._panel:
            self._panel.close()
        self.viewer.close()
        self.view.setSource(QUrl())
        self.view.deleteLater()
        self.catch_up()
        self._translators.close()
