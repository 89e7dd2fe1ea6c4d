"""Tells the test what the screen says and where its buttons are. It changes nothing.

`eyes.pth` loads this into the service's main process. Each connection is sent one look.
"""

import functools
import queue
import socket
import sys
import threading

LOOK = """(function () {
    const texts = [], buttons = [];
    function walk(item) {
        if (!item.visible)
            return;
        if (item.truncated !== undefined && item.text)
            texts.push(item.text);
        if (item.tapped !== undefined && item.objectName) {
            const at = item.mapToItem(null, item.width / 2, item.height / 2);
            buttons.push({ name: item.objectName, x: at.x, y: at.y, enabled: item.enabled });
        }
        for (let index = 0; index < item.children.length; index++)
            walk(item.children[index]);
    }
    walk(root);
    const settled = !App.guarded() && !App.waiting.length && !App.state.busy;
    return JSON.stringify({ page: page.objectName, texts, buttons, settled, dialog: !!App.dialog,
                            busy: App.state.busy ?? null, dimmed: App.dimmed, lifts: %d });
})()"""
PATIENCE_S = 20


@functools.cache
def _lift_counter(view):
    """It counts the fingers lifted, so that the test knows when its touch has been handled."""
    from PySide6.QtCore import QEvent, QObject

    class Counter(QObject):
        lifts = 0

        def eventFilter(self, _, event):
            self.lifts += event.type() == QEvent.Type.MouseButtonRelease
            return False

    view.installEventFilter(counter := Counter())
    return counter


def _evaluate():
    from PySide6.QtGui import QGuiApplication
    from PySide6.QtQml import QQmlEngine, QQmlExpression

    (view,) = QGuiApplication.topLevelWindows()
    view.grabWindow()  # lays the page out
    root = view.rootObject()
    context = QQmlEngine.contextForObject(root.childItems()[0])
    return QQmlExpression(context, root, LOOK % _lift_counter(view).lifts).evaluate()[0] or "null"


def _look():
    """The result is JSON: null until the screen is up."""
    window = sys.modules.get("device.screen.window")
    if not hasattr(window, "Window") or not (app := window.QGuiApplication.instance()):
        return "null"
    answers = queue.SimpleQueue()
    window.QTimer.singleShot(0, app, lambda: answers.put(_evaluate()))
    try:
        return answers.get(timeout=PATIENCE_S)
    except queue.Empty:
        return "null"


def _serve():
    with socket.create_server("\0eyes", family=socket.AF_UNIX) as server:
        while True:
            with server.accept()[0] as link:
                link.sendall(_look().encode())


threading.Thread(target=_serve, daemon=True).start()
