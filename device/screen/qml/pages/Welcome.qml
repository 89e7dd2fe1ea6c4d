// Names the first supervisor: on a new instrument, after an upgrade, a restore or a reset.
import QtQuick
import QtQuick.Layouts
import ".."

Page {
    id: page

    property bool blank: false

    function look() { App.read("can_restore", {}, can => { if (page) page.blank = can; }); }

    function named(name) {
        const begin = pin => App.act("name_supervisor", { name, pin });
        if (App.state.old_pin)
            App.open("Pin", { title: qsTr("The site's present PIN"), subtitle: name, entered: begin });
        else
            App.open("NewPin", { subtitle: name, chosen: begin });
    }

    title: qsTr("Who is the supervisor?")
    leave: null
    Component.onCompleted: look()
    onVisibleChanged: if (visible) look()

    Help {
        drawing: "badge"
        text: qsTr("The supervisor sets the instrument up, adds the other people and answers for the results.")
        Layout.fillHeight: !App.state.people.length
    }
    Tiles { visible: options.length > 0; tallest: 1.3 * Look.target; options: People.tiles(App.state.people, named) }
    Buttons {
        Tap { text: qsTr("Shut down"); icon: "power"; onTapped: Tasks.shutDown() }
        Tap { visible: page.blank; text: qsTr("Restore"); icon: "usb"; onTapped: App.open("Restore") }
        Tap {
            text: qsTr("Type a name")
            icon: "pen"
            primary: !App.state.people.length
            onTapped: App.open("Ask", { title: qsTr("Supervisor"), hint: qsTr("Name or staff number"), then: named })
        }
    }
}
