// The site's limits. A test under way keeps those that it started with.
import QtQuick
import ".."

Page {
    property var rules: []

    function load() { App.read("rules", [], found => rules = found); }

    function change(rule) {
        App.open("Ask", {
            title: qsTranslate("rules", rule.title), accept: qsTr("Save"),
            digits: true, point: rule.type !== "integer",
            hint: qsTr("Now %1; from %2 to %3").arg(rule.value).arg(rule.minimum).arg(rule.maximum),
            then: typed => App.act("set_rule", [rule.name, typed], () => { App.back(); load(); })
        });
    }

    title: qsTr("Limits")
    supervisorOnly: true
    Component.onCompleted: load()

    Tiles {
        size: 16
        options: rules.map(rule => ({
            text: qsTranslate("rules", rule.title), note: String(rule.value), run: () => change(rule)
        }))
    }
}
