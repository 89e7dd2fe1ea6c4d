// Who runs this test.
import QtQuick
import ".."

Page {
    function choose(name) { App.act("answer", ["operator", [name]]); }

    title: qsTr("Who is testing?")
    leave: () => App.act("back")

    Notice {
        visible: !App.state.operators.length
        icon: "person"
        tone: Look.accent
        title: qsTr("Nobody is listed yet")
        text: qsTr("Add yourself once; after that it is one tap.")
    }
    Tiles {
        tallest: 1.3 * Look.target
        options: App.state.operators.map(name => ({ text: name, icon: "person", run: () => choose(name) }))
    }
    Tap {
        text: qsTr("New operator")
        icon: "plus"
        primary: !App.state.operators.length
        onTapped: App.open("Ask", { title: text, hint: qsTr("Your name or staff number"), then: choose })
    }
}
