// The self-test, the worst first. A tap on a check says what to do.
import QtQuick
import ".."

Page {
    readonly property var looks: ({
        failed: [qsTr("Failed"), "cross", Look.bad],
        warning: [qsTr("Needs attention"), "alert", Look.caution],
        ok: [qsTr("Passed"), "check", Look.good],
        skipped: [qsTr("Skipped"), "void", Look.soft]
    })
    readonly property var order: Object.keys(looks)
    readonly property var checks: App.state.warnings.map(fault => ({ name: fault.code, status: "warning", fault }))
        .concat(App.state.checks).sort((a, b) => order.indexOf(a.status) - order.indexOf(b.status))

    title: qsTr("Checks")

    Tiles {
        options: checks.map(check => {
            const [note, icon, tone] = looks[check.status];
            const text = Words.check(check.name);
            return { text, note, icon, tone,
                     run: () => check.fault ? App.complain(check.fault) : App.tell(text, check.detail) };
        })
    }
    Tap {
        text: qsTr("Check again")
        primary: true
        onTapped: App.confirm(qsTr("Take any slide out"), qsTr("Then close the instrument."), qsTr("Check"),
                              qsTr("Not now"), () => App.act("self_test"))
    }
}
