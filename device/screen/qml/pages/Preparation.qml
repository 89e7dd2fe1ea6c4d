// A dried smear gets a count but no indices.
import QtQuick
import ".."

Page {
    title: Words.joined([qsTr("Sample"), App.test?.specimen_id])
    leave: () => App.act("back")

    Tiles {
        columns: 1
        tallest: 2.2 * Look.target
        options: [
            { text: qsTr("Wet cells"), note: qsTr("Count, MCH, MCV and RDW"), icon: "flask",
              run: () => App.act("answer", ["preparation", ["wet"]]) },
            { text: qsTr("Dried smear"), note: qsTr("Count only"), icon: "slide",
              run: () => App.act("answer", ["preparation", ["dried"]]) }
        ]
    }
}
