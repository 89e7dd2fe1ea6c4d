// The button is dead here, so one press too many cannot mix two slides.
import QtQuick
import QtQuick.Layouts
import ".."

Page {
    title: App.test?.specimen_id ?? ""
    leave: null

    Notice {
        icon: "check"
        tone: Look.good
        title: qsTr("The IgG control slide is counted")
    }
    Notice {
        icon: "slide"
        tone: Look.accent
        title: qsTr("Change to the %1 slide").arg(Words.apart(App.test?.marker ?? ""))
        text: qsTr("Take out the slide that is in the instrument first.")
        size: 26
        Layout.fillHeight: true
    }
    Buttons {
        Tap { text: qsTr("Cancel"); onTapped: Tasks.cancelTest() }
        Tap { text: qsTr("Slide is changed"); primary: true; onTapped: App.act("slide_swapped") }
    }
}
