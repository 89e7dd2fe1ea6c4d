// The stack of pages. The daemon's state picks the bottom page; others stack on it.
import QtQuick

Item {
    id: root

    property int rotationDeg: 0
    property var stack: []
    property bool timeAsked: false
    readonly property Item page: stack[stack.length - 1] ?? null
    readonly property bool busy: Boolean(App.state.busy)
        && !["Capture", "Swap", "Starting"].includes(page?.objectName)
    // The bottom page, and after a space whatever must start it afresh.
    readonly property string base: {
        const state = App.state;
        if (state.failure || state.starting)
            return "Starting";
        if (!state.pin_set)
            return "Welcome";
        if (!state.person)
            return "SignIn";
        if (state.calibrating)
            return "Calibrating";
        if (state.test?.question)
            return (state.test.question.choices.length ? "Question " : "Quantity ") + state.test.question.name;
        return ({
            specimen: "Specimen", markers: "Markers", capture: "Capture", swap: "Swap",
            result: "Result " + state.test?.id
        })[state.test?.step] ?? "Home " + state.person.name;
    }

    function push(name, properties) {
        const component = Qt.createComponent("pages/" + name + ".qml");
        if (component.status !== Component.Ready)
            throw new Error(component.errorString());
        const made = component.createObject(pages, Object.assign({ objectName: name }, properties));
        stack = [...stack, made];
    }

    function keep(count) {
        const gone = stack.slice(count);
        stack = stack.slice(0, count);
        for (const old of gone) {
            old.visible = false;
            old.destroy();
        }
    }

    function rebase() {
        keep(0);
        // A question was about the page that has gone, and a locked screen shows no message.
        if (App.dialog?.then || !App.state.person)
            App.dialog = null;
        push(base.split(" ")[0], {});
    }

    // A supervisor who lent her rights and walks away leaves nothing unlocked.
    function arrive() {
        if (page?.objectName !== "Home")
            return;
        if (App.state.supervisor && !App.dialog)
            App.read("lock");
        if (App.timeNeeded && !timeAsked)
            Tasks.setTime();
        timeAsked = App.timeNeeded;
    }

    onBaseChanged: if (stack.length) rebase()
    Component.onCompleted: rebase()
    onBusyChanged: App.guard()
    onStackChanged: {
        stack.forEach((each, index) => each.visible = index === stack.length - 1);
        stack[stack.length - 1]?.forceActiveFocus();
        App.guard();
        Qt.callLater(arrive);
    }

    Connections {
        target: App
        function onOpened(name, properties) { root.push(name, properties); }
        function onClosed(above) {
            root.keep(Math.max(1, above === undefined ? root.stack.length - 1 : root.stack.indexOf(above) + 1));
        }
        function onDialogChanged() { Qt.callLater(root.arrive); }
        function onTimeNeededChanged() { Qt.callLater(root.arrive); }
        function onStateChanged() {
            if (!App.state.supervisor && root.stack.some(each => each.supervisorOnly))
                root.keep(1);
        }
    }

    Binding { target: App; property: "page"; value: root.page }
    Binding { target: Look; property: "wide"; value: glass.width > glass.height }
    Binding {
        target: Look
        property: "u"
        value: (Look.wide ? Math.min(glass.width / 600, glass.height / 400)
                          : Math.min(glass.width / 480, glass.height / 720)) || 1  // before it has a size
    }

    Rectangle {
        id: glass
        anchors.centerIn: parent
        rotation: root.rotationDeg
        width: root.rotationDeg % 180 ? root.height : root.width
        height: root.rotationDeg % 180 ? root.width : root.height
        color: Look.ground

        Header { id: header; width: parent.width; page: root.page }
        Item {
            id: pages
            anchors { left: parent.left; right: parent.right; top: header.bottom }
            anchors { bottom: footer.top; margins: Look.gap; bottomMargin: 0 }
        }
        Footer {
            id: footer
            anchors { left: parent.left; right: parent.right; bottom: parent.bottom }
            anchors { leftMargin: Look.pad; rightMargin: Look.pad }
        }
        Item {
            anchors { fill: parent; topMargin: header.height; bottomMargin: footer.height }

            Busy { visible: root.busy }  // the other pages show their own progress
            Message {}
        }
        // Not every panel has a backlight that can be turned down.
        Rectangle { objectName: "dimmed"; anchors.fill: parent; visible: App.dimmed; color: "#99000000" }
        // Swallows a touch that wakes the screen, or was meant for what has just left it.
        MouseArea {
            anchors.fill: parent
            onPressed: mouse => {
                mouse.accepted = App.dimmed || App.guarded();
                App.stayAwake();
            }
        }
    }
}
