// What a restore onto a spare brought, and what must follow.
import QtQuick
import QtQuick.Layouts
import ".."

Page {
    id: page

    property var restored

    title: qsTr("Restore")

    Notice {
        icon: page.restored.damaged ? "alert" : "check"
        tone: page.restored.damaged ? Look.caution : Look.good
        title: qsTr("Tests restored: %1").arg(page.restored.tests)
        text: [
            qsTr("The backup ends at %1. Later tests and voids are not here: compare with your exports.")
                .arg(page.restored.time),
            page.restored.damaged && qsTr("Damaged or missing: %1. Check the records.").arg(page.restored.damaged),
            page.restored.elsewhere && qsTr("Some frames are on other USB drives. Keep them all."),
            qsTr("Next: set the PINs, calibrate, and run the controls.")
        ].filter(Boolean).join("\n")
        size: 22
        Layout.fillHeight: true
    }
    Tap { text: qsTr("Done"); primary: true; onTapped: App.home() }
}
