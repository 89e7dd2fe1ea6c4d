// One change of an update, in full.
import QtQuick
import QtQuick.Layouts
import ".."

Page {
    id: page

    property string change

    supervisorOnly: true

    Notice { icon: "list"; tone: Look.accent; text: page.change; Layout.fillHeight: true }
}
