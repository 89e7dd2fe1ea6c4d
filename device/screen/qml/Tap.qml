// A button. `name` says what it does to a screen reader, and to the tests.
import QtQuick
import QtQuick.Layouts

Card {
    id: tap

    property string text
    property string note
    property string icon
    property string name: text
    property bool primary: false
    property bool tall: false  // the icon stands over the words
    property bool listed: false  // one of a list, whose icons line up on the left
    property real size: 18
    property color tone: Look.accent
    readonly property color ink: !enabled ? Look.faint : primary ? Look.card : Look.ink

    signal tapped

    objectName: name
    Accessible.role: Accessible.Button
    Accessible.name: name
    Layout.fillWidth: true
    implicitWidth: Look.target
    implicitHeight: Look.target
    color: !enabled ? Qt.darker(Look.ground, 1.04)
         : Qt.darker(primary ? Look.accent : Look.card, area.pressed ? 1.2 : 1)
    border.color: Look.line
    border.width: primary || !enabled ? 0 : 1

    GridLayout {
        readonly property real room: tap.width - (tap.text.length > 1 ? 1.5 * Look.gap : 0)

        anchors.centerIn: parent
        width: tap.listed ? tap.width - 2 * Look.pad : Math.min(implicitWidth, room)
        columns: tap.tall ? 1 : 2
        columnSpacing: tap.listed ? Look.pad : Look.gap
        rowSpacing: Look.gap / 2

        Icon {
            name: tap.icon
            size: tap.size * (tap.tall ? 1.8 : 1.3)
            color: tap.enabled && !tap.primary ? tap.tone : tap.ink
            Layout.alignment: Qt.AlignCenter
        }
        ColumnLayout {
            visible: tap.text !== ""
            spacing: 0

            Label {
                text: tap.text
                size: tap.size
                strong: tap.primary
                color: tap.ink
                maximumLineCount: 2
                horizontalAlignment: tap.listed ? Text.AlignLeft : Text.AlignHCenter
                Layout.fillWidth: true
            }
            Label {
                visible: text !== ""
                text: tap.note
                size: 14
                color: tap.enabled && !tap.primary ? Look.soft : tap.ink
                maximumLineCount: 2
                horizontalAlignment: tap.listed ? Text.AlignLeft : Text.AlignHCenter
                Layout.fillWidth: true
            }
        }
    }

    MouseArea {
        id: area
        anchors.fill: parent
        onClicked: tap.tapped()
    }
}
