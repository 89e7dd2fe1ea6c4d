// The supervisor's menu. A new page needs only a file here and an entry below.
import QtQuick
import ".."

Page {
    readonly property bool beads: App.state.assay === "beads"

    title: qsTr("Supervisor")
    supervisorOnly: true

    Tiles {
        options: [
            beads && { text: qsTr("New bead lot"), icon: "tag", run: Tasks.newLot },
            { text: qsTr("Calibration"), icon: "ruler", run: () => App.open("Calibrations") },
            beads && { text: qsTr("Model"), icon: "copy", run: () => App.open("Models") },
            { text: qsTr("Limits"), icon: "more", run: () => App.open("Rules") },
            beads && { text: qsTr("Markers"), icon: "flask", run: () => App.open("Names", { markers: true }) },
            { text: qsTr("Operators"), icon: "person", run: () => App.open("Names") },
            { text: qsTr("Date and time"), icon: "clock", run: Tasks.setTime },
            { text: qsTr("Change PIN"), icon: "lock", run: () => App.open("NewPin", { change: true }) }
        ].filter(Boolean)
    }
}
