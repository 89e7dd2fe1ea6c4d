// The way back, the page's title, and the badges that tell the kinds of test apart.
import QtQuick
import QtQuick.Layouts

Rectangle {
    id: header

    property Item page

    height: Math.round((Look.wide ? 50 : 64) * Look.u)
    color: Look.card

    RowLayout {
        anchors.fill: parent
        anchors.rightMargin: Look.gap
        spacing: Look.gap

        Tap {
            id: backTap
            name: qsTr("Back")
            icon: "back"
            visible: Boolean(header.page?.leave)
            enabled: !App.dialog && !App.state.busy
            color: Look.card
            border.width: 0
            implicitWidth: 1.1 * Look.target
            implicitHeight: header.height
            Layout.fillWidth: false
            onTapped: header.page.leave()
        }
        Label {
            text: header.page?.title ?? ""
            size: 20
            strong: true
            fontSizeMode: Text.Fit
            Layout.leftMargin: backTap.visible ? -Look.gap : Look.pad
            Layout.fillWidth: true
            Layout.fillHeight: true
        }
        GridLayout {
            columns: Look.wide ? 2 : 1
            columnSpacing: Look.gap / 2
            rowSpacing: Look.gap / 2

            Badge {
                readonly property bool specimen: header.page?.kind === "specimen"
                visible: Boolean(header.page?.kind)
                text: specimen ? qsTr("SPECIMEN") : qsTr("CONTROL")
                color: specimen ? Look.accent : Look.ink
                Layout.alignment: Qt.AlignRight
            }
            Badge {
                visible: App.state.simulated ?? false
                text: qsTr("SIMULATED")
                color: Look.caution
            }
        }
    }
    Rectangle { y: parent.height; width: parent.width; height: 1; color: Look.line }
}
