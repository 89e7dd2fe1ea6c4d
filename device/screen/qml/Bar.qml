import QtQuick
import QtQuick.Layouts

Rectangle {
    property real fraction: 0

    Layout.fillWidth: true
    implicitHeight: Math.round(12 * Look.u)
    radius: height / 2
    color: Qt.lighter(Look.line, 1.06)

    Rectangle {
        visible: parent.fraction > 0
        width: Math.max(height, parent.width * Math.min(1, parent.fraction))
        height: parent.height
        radius: parent.radius
        color: Look.accent
    }
}
