// The self-test, the worst first. A tap on a check says what to do.
import QtQuick
import ".."

Page {
    readonly property var order: ["failed", "warning", "ok", "skipped"]
    readonly property var checks: App.state.warnings.map(fault => ({ name: fault.code, status: "warning", fault }))
        .concat(App.state.checks).sort((a, b) => order.indexOf(a.status) - order.indexOf(b.status))

    title: qsTr("Checks")

    Tiles {
        options: checks.map(check => ({
            text: Words.check(check.name),
            note: [qsTr("Failed"), qsTr("Needs attention"), qsTr("Passed"), qsTr("Skipped")][order.indexOf(check.status)],
            icon: ["cross", "alert", "check", "void"][order.indexOf(check.status)],
            tone: [Look.bad, Look.caution, Look.good, Look.soft][order.indexOf(check.status)],
            run: () => check.fault ? App.complain(check.fault) : App.tell(Words.check(check.name), check.detail)
        }))
    }
    Tap {
        text: qsTr("Check again")
        primary: true
        onTapped: App.confirm(qsTr("Take any slide out"), qsTr("Then close the instrument."), qsTr("Check"),
                              qsTr("Not now"), () => App.act("self_test"))
    }
}
