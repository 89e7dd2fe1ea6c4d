import QtQuick
import QtQuick.Layouts

ColumnLayout {
    id: pager

    property bool before
    property bool after

    signal turned(int step)

    spacing: Look.gap
    Layout.fillWidth: false

    Tap {
        name: qsTr("Previous page")
        icon: "above"
        enabled: pager.before
        onTapped: pager.turned(-1)
        Layout.fillHeight: true
    }
    Tap {
        name: qsTr("Next page")
        icon: "below"
        enabled: pager.after
        onTapped: pager.turned(1)
        Layout.fillHeight: true
    }
}
