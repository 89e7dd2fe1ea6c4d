// The version in use, and the way to a newer one.
import QtQuick
import QtQuick.Layouts
import ".."

Page {
    id: page

    property var software: null

    function look() { App.read("software", {}, found => { if (page) page.software = found; }); }

    title: qsTr("Update")
    subtitle: software ? Words.joined([qsTr("Version %1").arg(software.version), software.system]) : ""
    supervisorOnly: true
    Component.onCompleted: look()
    onVisibleChanged: if (visible) look()

    Notice { visible: Boolean(fault); fault: page.software?.failure ?? null; Layout.fillHeight: true }
    Help {
        drawing: "stick"
        text: qsTr("Put in the USB drive with the update. You will see what it changes before it is installed.")
        Layout.fillHeight: !page.software?.failure
    }
    Tap {
        text: qsTr("Look for an update")
        icon: "usb"
        primary: true
        onTapped: App.act("find_update", {}, offer => App.open("Offer", { offer }))
    }
}
