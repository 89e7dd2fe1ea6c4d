// Rows of [name, value].
import QtQuick
import QtQuick.Layouts

Card {
    id: facts

    property var rows: []
    readonly property var shown: rows.filter(row => row[1] !== null && row[1] !== undefined)

    Layout.fillWidth: true
    Layout.fillHeight: true

    GridLayout {
        x: Look.pad
        y: Look.gap
        width: parent.width - 2 * Look.pad
        height: Math.min(parent.height - 2 * Look.gap, facts.shown.length * Look.target * 0.8)
        columns: 2
        rowSpacing: 0
        columnSpacing: Look.pad

        Repeater {
            model: 2 * facts.shown.length

            Label {
                required property int index

                text: facts.shown[Math.floor(index / 2)]?.[index % 2] ?? ""
                color: index % 2 ? Look.ink : Look.soft
                size: 16
                fontSizeMode: Text.Fit
                Layout.fillWidth: true
                Layout.fillHeight: true
                Layout.preferredWidth: index % 2 ? 5 : 2
                Layout.preferredHeight: 1
            }
        }
    }
}
