// A page that takes a person's name: one tap for a listed operator, or typed.
import QtQuick

Page {
    id: who

    property string other  // the words on the button for someone who is not listed
    property string whenEmpty
    property var then

    Notice {
        visible: !App.state.operators.length
        icon: "person"
        tone: Look.accent
        title: qsTr("Nobody is listed yet")
        text: who.whenEmpty
    }
    Tiles {
        tallest: 1.3 * Look.target
        options: App.state.operators.map(name => ({ text: name, icon: "person", run: () => who.then(name) }))
    }
    Tap {
        text: who.other
        icon: "plus"
        primary: !App.state.operators.length
        onTapped: App.open("Ask", { title: text, hint: qsTr("Your name or staff number"), then: who.then })
    }
}
