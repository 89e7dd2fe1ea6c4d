// The supervisor's menu. A new page needs only a file here and an entry below.
import QtQuick
import ".."

Page {
    readonly property var assay: App.state.assay

    title: qsTr("Supervisor")
    supervisorOnly: true

    Tiles {
        columns: Look.wide ? 3 : 2
        size: 16
        options: [
            [qsTr("People"), "person", "PeopleList"],
            assay.has_lots && [qsTr("Bead lots"), "tag", "Lots"],
            assay.has_markers && [qsTr("Markers"), "flask", "MarkerList"],
            [qsTr("Limits"), "more", "Limits"],
            [qsTr("Calibration"), "ruler", "Calibrations"],
            [qsTr("Audit trail"), "list", "Audit"],
            assay.learns && [qsTr("Model"), "copy", "Models"],
            assay.learns && [qsTr("Review labels"), "search", "Labellers"],
            [qsTr("Site"), "house", "Site"],
            [qsTr("Update"), "up", "Update"]
        ].filter(Boolean).map(([text, icon, page]) => ({ text, icon, run: () => App.open(page) }))
         .concat([{ text: qsTr("Date and time"), icon: "clock", run: Tasks.setTime }])
    }
}
