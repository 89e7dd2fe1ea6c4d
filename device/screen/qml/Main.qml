// The frame around every page. The daemon's state picks the bottom page; others stack on it.
import QtQuick
import QtQuick.Layouts

Item {
    id: root

    property int rotationDeg: 0
    property var stack: []
    property bool timeAsked: false
    readonly property Item page: stack[stack.length - 1] ?? null
    readonly property string base: {
        const state = App.state;
        if (state.failure || state.starting)
            return "Starting";
        if (!state.pin_set)
            return "NewPin";
        if (state.calibrating)
            return "Calibrating";
        return ({
            operator: "Operator", specimen: "Specimen", markers: "Markers",
            preparation: "Preparation", capture: "Capture", swap: "Swap", result: "Result"
        })[state.test?.step] ?? "Home";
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
        if (stack[0]?.objectName === base)
            return;
        keep(0);
        if (App.dialog?.then)  // the question was about the page that has gone
            App.dialog = null;
        push(base, {});
    }

    // A supervisor who walks away from the home screen leaves nothing unlocked.
    function arrive() {
        if (page?.objectName !== "Home")
            return;
        if (App.state.supervisor)
            App.read("lock");
        if (App.timeNeeded && !timeAsked)
            Tasks.setTime();
        timeAsked = App.timeNeeded;
    }

    onBaseChanged: rebase()
    Component.onCompleted: rebase()
    onStackChanged: {
        stack.forEach((each, index) => each.visible = index === stack.length - 1);
        stack[stack.length - 1]?.forceActiveFocus();
        Qt.callLater(arrive);
    }

    Connections {
        target: App
        function onOpened(name, properties) { root.push(name, properties); }
        function onClosed(all) { root.keep(all ? 1 : Math.max(1, root.stack.length - 1)); }
        function onTimeNeededChanged() { Qt.callLater(root.arrive); }
        function onStateChanged() {
            if (!App.state.supervisor && root.stack.some(each => each.supervisorOnly))
                root.keep(1);
        }
    }

    Binding { target: Look; property: "wide"; value: panel.width > panel.height }
    Binding {
        target: Look
        property: "u"
        value: Look.wide ? Math.min(panel.width / 600, panel.height / 400)
                         : Math.min(panel.width / 480, panel.height / 720)
    }

    Rectangle {
        id: panel
        anchors.centerIn: parent
        rotation: root.rotationDeg
        width: root.rotationDeg % 180 ? root.height : root.width
        height: root.rotationDeg % 180 ? root.width : root.height
        color: Look.ground

        Rectangle {
            id: header
            width: parent.width
            height: Math.round((Look.wide ? 50 : 64) * Look.u)
            color: Look.card

            RowLayout {
                anchors.fill: parent
                anchors.rightMargin: Look.gap
                spacing: Look.gap

                Tap {
                    id: backTap
                    name: qsTr("Back")
                    icon: "back"
                    visible: Boolean(root.page?.leave)
                    enabled: !dialog.visible && !App.state.busy
                    color: Look.card
                    border.width: 0
                    implicitWidth: 1.1 * Look.target
                    implicitHeight: header.height
                    Layout.fillWidth: false
                    onTapped: root.page.leave()
                }
                Label {
                    objectName: "title"
                    text: root.page?.title ?? ""
                    size: 20
                    strong: true
                    fontSizeMode: Text.Fit
                    Layout.leftMargin: backTap.visible ? -Look.gap : Look.pad
                    Layout.fillWidth: true
                    Layout.fillHeight: true
                }
                GridLayout {
                    columns: Look.wide ? 2 : 1
                    columnSpacing: Look.gap / 2
                    rowSpacing: Look.gap / 2

                    Badge {
                        readonly property bool specimen: root.page?.kind === "specimen"
                        visible: Boolean(root.page?.kind)
                        text: specimen ? qsTr("SPECIMEN") : qsTr("CONTROL")
                        color: specimen ? Look.accent : Look.ink
                        Layout.alignment: Qt.AlignRight
                    }
                    Badge {
                        visible: App.state.simulated ?? false
                        text: qsTr("SIMULATED")
                        color: Look.caution
                    }
                }
            }
            Rectangle { y: parent.height; width: parent.width; height: 1; color: Look.line }
        }

        Item {
            id: pages
            anchors { left: parent.left; right: parent.right; top: header.bottom }
            anchors { bottom: footer.top; margins: Look.gap; bottomMargin: 0 }
        }

        RowLayout {
            id: footer

            readonly property var warning: App.state.warnings?.[0] ?? null

            anchors { left: parent.left; right: parent.right; bottom: parent.bottom }
            anchors { leftMargin: Look.pad; rightMargin: Look.pad }
            height: Math.round((Look.wide ? 24 : 32) * Look.u)
            spacing: Look.gap

            Label { text: qsTr("Research use only"); size: 13; strong: true; color: Look.soft }
            Item { Layout.fillWidth: true }
            Icon { name: footer.warning ? "alert" : ""; size: 15; color: Look.bad }
            Label {
                text: footer.warning ? Words.cause(footer.warning) : App.state.now ?? ""
                size: 13
                wrapMode: Text.NoWrap
                color: footer.warning ? Look.bad : Look.soft
                Layout.maximumWidth: panel.width * 0.58
            }
        }

        Overlay {
            objectName: "busy"
            anchors { fill: parent; topMargin: header.height; bottomMargin: footer.height }
            visible: Boolean(App.state.busy) && !["Capture", "Starting"].includes(root.base)

            Label {
                text: Words.stage(App.state.busy?.stage)
                size: 20
                Layout.fillWidth: true
            }
            Bar { fraction: App.state.busy?.fraction ?? 0 }
            Tap {
                text: qsTr("Stop")
                visible: App.state.busy?.stoppable ?? false
                onTapped: bridge.interrupt()
            }
        }

        Overlay {
            id: dialog

            readonly property var words: App.dialog ?? {}

            objectName: "dialog"
            anchors { fill: parent; topMargin: header.height; bottomMargin: footer.height }
            visible: Boolean(App.dialog)

            Notice {
                color: Look.card
                size: 20
                icon: dialog.words.icon ?? ""
                tone: dialog.words.tone ?? Look.ink
                title: dialog.words.title ?? ""
                text: dialog.words.text ?? ""
                detail: dialog.words.detail ?? ""
            }
            RowLayout {
                spacing: Look.gap

                Tap {
                    visible: Boolean(dialog.words.no)
                    text: dialog.words.no ?? ""
                    onTapped: App.dialog = null
                }
                Tap {
                    text: dialog.words.yes ?? qsTr("OK")
                    primary: true
                    onTapped: {
                        const then = dialog.words.then;
                        App.dialog = null;
                        then?.();
                    }
                }
            }
        }
    }
}
