// The operator's words for what the daemon names in code.
pragma Singleton
import QtQuick

QtObject {
    readonly property var retired: ({
        code: "model_retired", detail: "", cause: qsTr("The site's model was made for an earlier version."),
        action: qsTr("The factory's model is in use, and the labels are kept. The supervisor can retrain.")
    })

    // A stored cause may end with its detail, which no catalogue holds whole.
    function cause(fault) {
        return fault.cause.endsWith(").") ? bridge.storedCause(fault.cause) : qsTranslate("faults", fault.cause);
    }
    function action(fault) { return qsTranslate("faults", fault.action); }
    function detail(fault) { return fault.detail ? bridge.particulars(fault.detail) : ""; }

    // Keeps right-to-left text from reordering the words around it.
    function apart(text) { return "\u2068" + text + "\u2069"; }
    function joined(parts) { return parts.filter(Boolean).map(apart).join("  ·  "); }

    function example(pattern) { return pattern.split(",")[0].replace(/[#?*]/g, "0").replace(/@/g, "A"); }
    function grouped(key) { return key.match(/.{1,8}/g).join(" "); }

    // A long ID has the title to itself; the result's sentence names the marker too.
    function heading(record) {
        return joined([record.subject, record.kind === "specimen" && record.subject.length < 24 && record.marker]);
    }
    function stamp(record) { return joined([record.time, record.name]); }
    function panel(record) { return record.marker ? qsTr("Panel") : qsTr("Specimen"); }
    function lot(lot) {
        return lot ? qsTr("Lot %1, until %2").arg(apart(lot.name)).arg(lot.expires) : qsTr("No lot");
    }

    // What a list must say of a test beside its outcome.
    function mark(row) {
        return row.replaced ? qsTr("Repeated") : row.corrected ? qsTr("ID corrected") : "";
    }

    function slide(test) {
        if (test.slide === "control")
            return qsTr("IgG slide");
        if (test.slide === "marker")
            return qsTr("%1 slide").arg(apart(test.marker));
        return test.kind === "specimen" ? qsTr("Specimen slide") : test.subject;
    }

    function load(test) {
        if (test.slide === "control")
            return qsTr("Put in the IgG slide");
        if (test.slide === "marker")
            return qsTr("Put in the %1 slide").arg(apart(test.marker));
        return test.kind === "specimen" ? qsTr("Put in the specimen's slide") : qsTr("Put in the control slide");
    }

    function aboutSlide(test) {
        if (test.slide === "control")
            return qsTr("It has the specimen with blank (IgG) beads, and shows how many stick by chance.");
        if (test.slide === "marker")
            return qsTr("It has the specimen with the %1 beads.").arg(apart(test.marker));
        if (test.kind === "specimen")
            return test.reminder || qsTr("Seat it flat and close the instrument.");
        return [qsTr("Its values are known, so it shows that the test works."), test.reminder].join(" ").trim();
    }

    function tag(test) { return test.slide === "control" ? qsTr("IgG") : test.marker ?? ""; }

    function damage(fault) {
        return { text: cause(fault), note: detail(fault), icon: "alert", tone: Look.bad,
            run: () => App.complain(fault) };
    }
    function repairable(fault) {
        return ["store_damaged", "record_altered", "stored_file_damaged", "secrets_damaged", "repair_needed"]
            .includes(fault?.code);
    }

    function check(name) {
        return {
            self_test: qsTr("Self-test"),
            storage: qsTr("Storage"),
            models: qsTr("Model files"),
            inference: qsTr("Known answer"),
            acceleration: qsTr("Acceleration"),
            pins: qsTr("Pins"),
            camera: qsTr("Camera"),
            light: qsTr("Light"),
            stray_light: qsTr("Stray light"),
            calibration: qsTr("Calibration"),
            under_voltage: qsTr("Power supply"),
            overheating: qsTr("Temperature"),
            lid_open: qsTr("Lid")
        }[name] ?? name;
    }

    function outcome(record) {
        const [text, icon, tone] = {
            elevated: [qsTr("Elevated"), "up", Look.elevated],
            not_elevated: [qsTr("Not elevated"), "level", Look.accent],
            indeterminate: [qsTr("Indeterminate"), "question", Look.caution],
            measured: [qsTr("Measured"), "ruler", Look.accent],
            passed: [qsTr("Passed"), "check", Look.good],
            failed: [qsTr("Failed"), "cross", Look.bad],
            insufficient_cells: [qsTr("Too few cells"), "alert", Look.bad],
            invalid: [qsTr("Invalid"), "alert", Look.bad],
            interrupted: [qsTr("Interrupted"), "alert", Look.bad],
            damaged: [qsTr("Damaged"), "alert", Look.bad],
            voided: [qsTr("Voided"), "void", Look.soft]
        }[record.voided ? "voided" : record.outcome];
        if (record.doubted && !record.voided)
            return { text: qsTr("%1, in doubt").arg(text), icon: "alert", tone: Look.bad };
        if (record.flagged && record.outcome === "measured" && !record.voided)
            return { text: qsTr("Out of range"), icon: "alert", tone: Look.caution };
        return { text, icon, tone };
    }

    function stage(name) {
        return {
            expose: qsTr("Taking the picture…"),
            save: qsTr("Saving…"),
            analyse: qsTr("Counting cells…"),
            calibrate: qsTr("Calibrating…"),
            retrain: qsTr("Learning from the labels…"),
            check: qsTr("Checking the instrument…"),
            check_records: qsTr("Checking the records…"),
            restore: qsTr("Restoring the records. Do not remove the USB drive."),
            update_check: qsTr("Checking the update…"),
            update_copy: qsTr("Copying the update. Do not remove the USB drive."),
            update_build: qsTr("Installing the update. The screen will go dark for a while. Keep the power on."),
            update_trial: qsTr("Trying the new version…"),
            update_stuck: qsTr("The update cannot finish. Unplug the power and plug it in again: the old version comes back."),
            write: qsTr("Writing to the USB drive. Do not remove it."),
            eject: qsTr("Releasing the USB drive. Do not remove it yet."),
            shut_down: qsTr("Shutting down. Unplug when the screen has been dark for ten seconds.")
        }[name] ?? qsTr("Working…");
    }
}
