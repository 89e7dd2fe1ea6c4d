"""`image://png/<URL-safe base64>`. A `data:` URL would load late, through Qt's network thread."""

import base64

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage
from PySide6.QtQuick import QQuickImageProvider


class InlinePictures(QQuickImageProvider):
    def __init__(self) -> None:
        super().__init__(QQuickImageProvider.ImageType.Image)

    def requestImage(self, encoded: str, size: QSize, requested: QSize, /) -> QImage:
        return QImage.fromData(base64.urlsafe_b64decode(encoded))
