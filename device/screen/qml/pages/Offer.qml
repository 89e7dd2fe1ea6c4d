// A checked update: its version and what it changes. A tap on a long change shows all of it.
import QtQuick
import ".."

Page {
    id: page

    property var offer
    readonly property int longestRow: Look.wide ? 130 : 100  // characters

    function row(change) {
        const text = change.length > longestRow ? change.slice(0, longestRow).replace(/\s+\S*$/, "") + "…" : change;
        return { text, run: () => App.open("Change", { title: page.title, change }) };
    }

    function install() {
        App.act("install_update", { digest: offer.digest }, null, () => App.back());
    }

    title: qsTr("Version %1").arg(offer.version)
    subtitle: qsTr("The signature is good")
    supervisorOnly: true

    Rows { rows: page.offer.changes.map(page.row) }
    Buttons {
        Tap { text: qsTr("Not now"); onTapped: App.back() }
        Tap {
            text: qsTr("Install")
            icon: "up"
            primary: true
            onTapped: App.confirm(
                qsTr("Install version %1?").arg(page.offer.version),
                qsTr("Take any slide out and close the instrument. If the new version fails, the old one comes back with all records. The controls will be due."),
                qsTr("Install now"), qsTr("Not now"), page.install)
        }
    }
}
