// Each label keeps who gave it.
import QtQuick
import ".."

Page {
    function choose(name) { App.open("Labelling", { operator: name }); }

    title: qsTr("Who is labelling?")

    Tiles {
        tallest: 1.3 * Look.target
        options: App.state.operators.map(name => ({ text: name, icon: "person", run: () => choose(name) }))
    }
    Tap {
        text: qsTr("Someone else")
        icon: "plus"
        onTapped: App.open("Ask", {
            title: text, hint: qsTr("Your name or staff number"),
            then: name => { App.back(); choose(name); }
        })
    }
}
