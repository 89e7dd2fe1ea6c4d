// The daemon as the pages see it, and the way from page to page.
pragma Singleton
import QtQuick

QtObject {
    id: app

    property var state: JSON.parse(bridge.state())  // `State` in device/daemon/contract.py
    property var test: null  // outlasts its test, for the page that is still closing
    property var field: null  // the last one captured: `describe` in device/screen/field/viewer.py
    property Item page: null  // the one on top
    property var dialog: null
    property var waiting: []
    property int asks: 0
    property real changedMs: 0
    property real wokenMs: -Infinity
    // The second tap of a double tap comes within 350 ms; nobody reads a new page that fast.
    readonly property int guardMs: 400
    readonly property int wakeMs: 10000

    readonly property bool acting: waiting.some(asked => asked.acts)
    readonly property bool timeNeeded: state.obstacles?.[0]?.code.startsWith("clock_") ?? false
    readonly property bool dimmed: state.dimmed
    readonly property string alarm: JSON.stringify(state.alarm ?? null)
    Component.onCompleted: update()
    onDialogChanged: guard()
    onDimmedChanged: guard()
    onAlarmChanged: if (state.alarm) complain(state.alarm)

    signal opened(string page, var properties)
    signal closed(var above)

    function update() {
        const fresh = JSON.parse(bridge.state());
        test = fresh.test ?? test;
        state = fresh;
    }

    // Call `guard` whenever something else comes under the finger.
    function guard() { changedMs = bridge.nowMs(); }
    function guarded() { return bridge.nowMs() - changedMs < guardMs; }

    // Tells the daemon that somebody is there, so that it neither dims nor locks the screen.
    function stayAwake() {
        if (dimmed || bridge.nowMs() - wokenMs > wakeMs) {
            wokenMs = bridge.nowMs();
            app.read("touch");
        }
    }

    // `action` is a name in device/daemon/actions.py, and `args` holds its values by name.
    // Change one thing at a time, so that a double tap acts once. `otherwise` may handle a fault.
    function act(action, args, then, otherwise) {
        if (!acting)
            send(action, args, { then, otherwise, acts: true });
    }

    function read(action, args, then) { send(action, args, { then }); }

    function send(action, args, asked) {
        waiting = [...waiting, Object.assign({ number: ++asks }, asked)];
        bridge.ask(asks, action, JSON.stringify(args ?? {}));
    }

    // `page` names a file in pages/.
    function open(page, properties) { opened(page, properties ?? {}); }
    function back() { closed(undefined); }
    function backTo(lower) { closed(lower); }
    function home() { closed(null); }

    function tell(title, text) { dialog = { icon: "check", tone: Look.good, title, text }; }

    function confirm(title, text, yes, no, then) {
        dialog = { icon: "question", tone: Look.accent, title, text, yes, no, then };
    }

    function warn(title, text, yes, no, then) {
        dialog = { icon: "alert", tone: Look.caution, title, text, yes, no, then };
    }

    function complain(fault) {
        dialog = { icon: "alert", tone: Look.bad, title: Words.cause(fault),
                   text: Words.action(fault), detail: Words.detail(fault) };
    }

    property Connections fields: Connections {
        target: viewer
        function onChanged() { app.field = JSON.parse(viewer.describe()); }
    }
    property Connections replies: Connections {
        target: bridge
        function onChanged() { app.update(); }
        function onAnswered(json) {
            const reply = JSON.parse(json);
            const asked = app.waiting.find(one => one.number === reply.number);
            app.waiting = app.waiting.filter(one => one !== asked);
            if (!reply.fault)
                asked.then?.(reply.value);
            else if (!asked.otherwise?.(reply.fault))
                app.complain(reply.fault);
        }
    }
}
