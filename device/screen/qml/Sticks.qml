// The jobs on the USB drive. Each ends with the drive released.
pragma Singleton
import QtQuick

QtObject {
    function released(what) { App.tell(qsTr("Safe to remove the USB drive"), what); }

    function exported(done) {
        released(qsTr("Tests written and checked: %1. Folder: %2").arg(done.tests).arg(done.folder)
                 + (done.damaged ? "\n" + qsTr("Damaged, and written only in part: %1.").arg(done.damaged) : ""));
    }

    function exportTests(ids, frames, then) {
        App.act("export", { test_ids: ids, frames }, done => { exported(done); then?.(); });
    }

    function exportDays(first, last) {
        App.act("tests_between", { first, last }, count => {
            const days = qsTr("From %1 to %2").arg(first).arg(last);
            if (!count)
                return App.warn(qsTr("No tests found."), days);
            App.confirm(qsTr("Tests to export: %1").arg(count), days, qsTr("Export"), qsTr("Not now"),
                        () => App.act("export_between", { first, last, frames: false }, exported));
        });
    }

    function chooseDays() {
        const today = App.state.now.slice(0, 10);
        const ago = days => new Date(Date.parse(today) - days * 24 * 3600e3).toISOString().slice(0, 10);
        const since = days => () => exportDays(ago(days - 1), today);
        const typed = () => {
            const from = App.page;
            Tasks.askDay(qsTr("First day"), first => Tasks.askDay(qsTr("Last day"), last => {
                App.backTo(from);
                exportDays(first, last);
            }));
        };
        App.open("Choose", { title: qsTr("Export by date"), options: [
            { text: qsTr("Today"), icon: "calendar", run: since(1) },
            { text: qsTr("Last 7 days"), icon: "calendar", run: since(7) },
            { text: qsTr("Last 30 days"), icon: "calendar", run: since(30) },
            { text: qsTr("Other dates"), icon: "pen", run: typed }
        ] });
    }

    function backUp() {
        People.supervised(() => App.act("back_up", {},
            done => released(qsTr("Backed up and checked. Folder: %1").arg(done.folder))));
    }

    function archive() {
        People.supervised(() => App.warn(
            qsTr("The USB drive will hold the only copy"),
            qsTr("Frames are copied to it, checked, and then deleted here. Results stay. Label the drive and keep it safe."),
            qsTr("Archive"), qsTr("Not now"), () => App.act("archive", {}, done => released(
                qsTr("Archived and checked; %1 MB freed. Keep this drive: it now holds the only copy of those frames.")
                    .arg(Math.round(done.freed_bytes / 1e6))))));
    }

    function exportSupport() {
        App.act("export_support", {}, done => released(
            qsTr("The logs and self-tests are written, without specimen IDs. Folder: %1").arg(done.folder)));
    }

    function installKey() {
        App.act("find_district_key", {}, key => App.confirm(
            qsTr("Is this the district's key?"),
                qsTr("Compare it with the district's letter.") + "\n" + Words.grouped(key),
            qsTr("It is the same"), qsTr("Not now"), () => App.act("set_district_key", { key })));
    }
}
