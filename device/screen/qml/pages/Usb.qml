// The jobs on the USB drive.
import QtQuick
import ".."

Page {
    property int fresh: 0

    function count() { App.read("unexported", {}, number => fresh = number); }

    title: qsTr("USB drive")
    subtitle: App.state.site.district_key ? qsTr("Exports are encrypted") : ""
    Component.onCompleted: count()

    Tiles {
        tallest: 2.2 * Look.target
        options: [
            { text: qsTr("Export new tests"), note: qsTr("Not exported yet: %1").arg(fresh), icon: "usb",
              chosen: true, enabled: fresh > 0, run: () => Sticks.exportTests(null, false, count) },
            { text: qsTr("Export with frames"), note: qsTr("Adds the raw holograms"), icon: "capture",
              enabled: fresh > 0, run: () => Sticks.exportTests(null, true, count) },
            { text: qsTr("Export by date"), note: qsTr("Makes a lost export again"), icon: "calendar",
              run: Sticks.chooseDays },
            { text: qsTr("Back up"), note: qsTr("Copies everything"), icon: "copy", run: Sticks.backUp },
            { text: qsTr("Archive and free space"), note: qsTr("Moves frames to the drive"), icon: "box",
              run: Sticks.archive },
            { text: qsTr("Support export"), note: qsTr("Logs, without specimen IDs"), icon: "list",
              run: Sticks.exportSupport }
        ]
    }
}
