import QtQuick

Rectangle {
    property alias text: label.text

    implicitWidth: label.implicitWidth + 2 * Look.gap
    implicitHeight: Math.round(26 * Look.u)
    radius: Math.round(5 * Look.u)

    Label { id: label; anchors.centerIn: parent; size: 13; strong: true; color: Look.card }
}
