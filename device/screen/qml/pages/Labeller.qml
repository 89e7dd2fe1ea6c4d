// Each label keeps who gave it.
import QtQuick
import ".."

Who {
    title: qsTr("Who is labelling?")
    other: qsTr("Someone else")
    then: name => {
        if (!visible)  // the name was typed, on a page above this one
            App.back();
        App.open("Labelling", { operator: name });
    }
}
