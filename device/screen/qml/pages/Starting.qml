// The self-test at start, or what keeps the instrument from starting at all.
import QtQuick
import QtQuick.Layouts
import ".."

Page {
    readonly property var failure: App.state.failure ?? null

    title: "Holocyte"
    leave: null

    Notice {
        fault: failure
        icon: failure ? "alert" : "clock"
        tone: failure ? Look.bad : Look.accent
        title: failure ? Words.cause(failure) : Words.stage(App.state.busy?.stage ?? "check")
        size: 22
        detailLines: 6
        Layout.fillHeight: true
    }
    Bar { visible: !failure; fraction: App.state.busy?.fraction ?? 0 }
    Tap { visible: Boolean(failure); text: qsTr("Shut down"); icon: "power"; onTapped: Tasks.shutDown() }
}
