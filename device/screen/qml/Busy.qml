// The daemon's progress, and the way to stop it.
import QtQuick
import QtQuick.Layouts

Overlay {
    Label { text: Words.stage(App.state.busy?.stage); size: 20; Layout.fillWidth: true }
    Bar { fraction: App.state.busy?.fraction ?? 0 }
    Tap {
        text: qsTr("Stop")
        visible: App.state.busy?.stoppable ?? false
        onTapped: bridge.interrupt()
    }
}
