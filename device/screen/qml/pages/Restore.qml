// At a spare's first start: brings in the backup of the instrument that it replaces.
import QtQuick
import QtQuick.Layouts
import ".."

Page {
    id: page

    property var backups: []

    function about(backup) {
        return backup.time ? qsTr("Tests: %1, until %2").arg(backup.tests).arg(backup.time) : qsTr("Damaged");
    }

    function offer(backup) {
        App.confirm(qsTr("Restore this backup?"), [backup.name || backup.folder, about(backup)].join("\n"),
                    qsTr("Restore now"), qsTr("Not now"), () => restore(backup.folder, false));
    }

    function restore(folder, salvage) {
        App.act("restore_backup", { folder, salvage }, restored => {
            App.home();
            App.open("Restored", { restored });
        }, fault => {
            if (fault.code !== "backup_damaged")
                return false;
            App.warn(Words.cause(fault), qsTr("Use another backup if you have one. Otherwise take what is sound of this one."),
                     qsTr("Take what is sound"), qsTr("Not now"), () => restore(folder, true));
            return true;
        });
    }

    title: qsTr("Restore")

    Help {
        drawing: "stick"
        text: page.backups.length ? qsTr("Choose the backup.")
            : qsTr("If this instrument replaces another, put in the USB drive with that one's latest backup.")
        Layout.fillHeight: !page.backups.length
    }
    Rows {
        visible: page.backups.length > 0
        rows: page.backups.map(backup => ({
            name: backup.folder, text: backup.name || backup.folder, note: page.about(backup),
            icon: backup.time ? "copy" : "alert", run: () => page.offer(backup)
        }))
    }
    Tap {
        text: qsTr("Look for backups")
        icon: "usb"
        primary: !page.backups.length
        onTapped: App.act("find_backups", {}, found => page.backups = found)
    }
}
