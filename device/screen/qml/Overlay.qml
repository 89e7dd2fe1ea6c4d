// A card over the page, which takes every touch until it goes.
import QtQuick
import QtQuick.Layouts

Rectangle {
    default property alias content: column.data

    anchors.fill: parent
    color: Qt.alpha(Look.ink, 0.55)

    MouseArea { anchors.fill: parent }
    Card {
        anchors.centerIn: parent
        width: Math.min(parent.width - 2 * Look.pad, 520 * Look.u)
        height: column.implicitHeight + 2 * Look.pad

        ColumnLayout {
            id: column
            x: Look.pad
            y: Look.pad
            width: parent.width - 2 * Look.pad
            spacing: Look.pad
        }
    }
}
