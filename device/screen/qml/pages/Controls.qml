// Each control's standing, and the way to run it.
import QtQuick
import QtQuick.Layouts
import ".."

Page {
    title: qsTr("Controls")

    Repeater {
        model: App.state.controls

        GridLayout {
            id: control

            required property var modelData
            readonly property var fault: modelData.fault

            columns: Look.wide ? 2 : 1
            rowSpacing: Look.gap
            columnSpacing: Look.gap
            Layout.maximumHeight: (Look.wide ? 2.4 : 3.4) * Look.target

            Notice {
                icon: !control.fault ? "check" : control.fault.code === "controls_failed" ? "cross" : "clock"
                tone: !control.fault ? Look.good : control.fault.code === "controls_failed" ? Look.bad : Look.caution
                title: Words.kind(control.modelData.kind)
                text: control.fault ? Words.cause(control.fault)
                                    : qsTr("Passed. Due again %1.").arg(control.modelData.until)
                size: 20
                Layout.fillHeight: true
                Layout.preferredWidth: 3
            }
            Tap {
                name: Words.kind(control.modelData.kind)
                text: qsTr("Run")
                primary: Boolean(control.fault)
                onTapped: App.act("begin", [control.modelData.kind])
                Layout.fillHeight: Look.wide
                Layout.preferredWidth: 1
            }
        }
    }
    Label {
        text: qsTr("Specimen tests stay locked until every control has passed.")
        color: Look.soft
        size: 15
        verticalAlignment: Text.AlignTop
        Layout.leftMargin: Look.gap
        Layout.fillWidth: true
        Layout.fillHeight: true
    }
}
