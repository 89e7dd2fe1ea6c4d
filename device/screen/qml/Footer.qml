// Under every page: what the instrument is for, and the time or else a warning.
import QtQuick
import QtQuick.Layouts

RowLayout {
    id: footer

    readonly property var warning: App.state.warnings?.[0] ?? null

    height: Math.round((Look.wide ? 24 : 32) * Look.u)
    spacing: Look.gap

    Label { text: qsTr("Research use only"); size: 13; strong: true; color: Look.soft }
    Item { Layout.fillWidth: true }
    Icon { name: footer.warning ? "alert" : ""; size: 15; color: Look.bad }
    Label {
        text: footer.warning ? Words.cause(footer.warning) : App.state.now ?? ""
        size: 13
        wrapMode: Text.NoWrap
        color: footer.warning ? Look.bad : Look.soft
        Layout.maximumWidth: footer.parent.width * 0.58
    }
}
