// The self-test at start, or what keeps the instrument from starting at all.
import QtQuick
import QtQuick.Layouts
import ".."

Page {
    readonly property var failure: App.state.busy ? null : App.state.failure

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
    Buttons {
        visible: Boolean(failure)

        Tap { text: qsTr("Shut down"); icon: "power"; onTapped: Tasks.shutDown() }
        Tap { text: qsTr("Support export"); icon: "usb"; onTapped: Sticks.exportSupport() }
        Tap { visible: Words.repairable(failure) || ["store_unwritable", "software_fault"].includes(failure?.code)
              text: qsTr("Repair"); icon: "redo"; primary: true; onTapped: Tasks.repair() }
    }
}
