// Any list of buttons. Open it with a title and `options`.
import QtQuick
import ".."

Page {
    id: page

    property var options: []

    Tiles { options: page.options }
}
