// A symbol, a headline and what to do. Give it either a `fault` or its own words.
import QtQuick
import QtQuick.Layouts

Card {
    id: notice

    property var fault: null
    property string icon: "alert"
    property color tone: Look.caution
    property string title: fault ? Words.cause(fault) : ""
    property string text: fault ? Words.action(fault) : ""
    property string detail: fault?.detail ?? ""
    property real size: 18
    property real textSize: Math.min(17, size - 1)
    property real padding: Look.gap
    property int detailLines: 2

    color: Look.tint(tone)
    implicitHeight: row.implicitHeight + 2 * padding
    Layout.fillWidth: true

    RowLayout {
        id: row
        anchors.verticalCenter: parent.verticalCenter
        x: Look.pad
        width: parent.width - 2 * Look.pad
        spacing: Look.pad

        Icon { name: notice.icon; color: notice.tone; size: 1.8 * notice.size }
        ColumnLayout {
            spacing: 0

            Label {
                text: notice.title
                size: notice.size
                strong: true
                color: notice.tone
                maximumLineCount: 3
                Layout.fillWidth: true
            }
            Label {
                visible: text !== ""
                text: notice.text
                size: notice.textSize
                Layout.fillWidth: true
            }
            Label {
                visible: text !== ""
                text: notice.detail
                size: 14
                color: Look.soft
                maximumLineCount: notice.detailLines
                Layout.fillWidth: true
            }
        }
    }
}
