// The supervisor's words for the actions in the audit trail.
pragma Singleton
import QtQuick

QtObject {
    readonly property var actions: ({
        test_started: qsTr("Test started"),
        field_captured: qsTr("Field captured"),
        field_analysed: qsTr("Field analysed"),
        result_issued: qsTr("Result issued"),
        test_voided: qsTr("Test voided"),
        test_noted: qsTr("Note added to a test"),
        test_reanalysed: qsTr("Test analysed again"),
        slide_change_vouched: qsTr("Change of slide confirmed"),
        lot_opened: qsTr("Lot opened"),
        signed_in: qsTr("Signed in"),
        signed_out: qsTr("Signed out"),
        screen_locked: qsTr("Screen locked"),
        pin_changed: qsTr("PIN changed"),
        pin_cleared: qsTr("PIN cleared"),
        pin_refused: qsTr("PIN refused"),
        pin_accepted: qsTr("PIN accepted"),
        badge_set: qsTr("Badge set"),
        badge_cleared: qsTr("Badge removed"),
        badge_refused: qsTr("Badge refused"),
        calibrated: qsTr("Calibrated"),
        calibration_rolled_back: qsTr("Earlier calibration chosen"),
        cell_labelled: qsTr("Cell labelled"),
        labels_imported: qsTr("Labels imported"),
        labels_exported: qsTr("Labels exported"),
        labels_withdrawn: qsTr("Labels withdrawn"),
        model_changed: qsTr("Model changed"),
        model_retired: qsTr("Model retired"),
        retraining_refused: qsTr("Retraining refused"),
        export_begun: qsTr("Export begun"),
        exported: qsTr("Exported"),
        backed_up: qsTr("Backed up"),
        frames_pruned: qsTr("Frames archived"),
        store_created: qsTr("Records created"),
        restored: qsTr("Records restored"),
        folder_copied: qsTr("Records copied"),
        store_rebuilt: qsTr("Records rebuilt"),
        repaired: qsTr("Records repaired"),
        damage_found: qsTr("Damage found"),
        update_begun: qsTr("Update begun"),
        update_installed: qsTr("Update installed"),
        update_undone: qsTr("Update undone"),
        update_abandoned: qsTr("Update not made"),
        clock_doubted: qsTr("Clock in doubt"),
        clock_confirmed: qsTr("Clock set"),
        clock_set_back: qsTr("Clock set back"),
        clock_read: qsTr("Clock read"),
        self_test: qsTr("Self-test"),
        fault: qsTr("Fault"),
        shut_down: qsTr("Switched off"),
        under_voltage: qsTr("Low voltage"),
        overheating: qsTr("Overheating")
    })

    readonly property var settings: ({
        operators: qsTr("People"), supervisors: qsTr("Role"), markers: qsTr("Markers"), site_name: qsTr("Name"),
        lot: qsTr("Bead lots"), lots: qsTr("Bead lots"), language: qsTr("Language"), id_pattern: qsTr("ID pattern"),
        idle_minutes: qsTr("Lock when idle"), district_key: qsTr("The district's key"),
        written_off: qsTr("Accept the loss"), withdrawn_imports: qsTr("Labels imported")
    })

    function actor(name) { return name === "device" ? qsTr("The instrument") : name; }

    // A setting's entry is named after the setting. Codes that are not known are shown as stored.
    function action(code) {
        const setting = code.match(/^(.+)_changed$/)?.[1];
        if (actions[code] || !setting)
            return actions[code] ?? code;
        const group = /settings$/.test(setting) ? qsTr("Limits")
            : /control|chart|review/.test(setting) ? qsTr("Controls") : setting;
        return qsTr("Changed: %1").arg(settings[setting] ?? group);
    }
}
