// Where a result came from.
import QtQuick
import ".."

Page {
    property var record
    readonly property var accepted: record.result?.accepted ?? {}

    title: record.name
    kind: record.kind

    Facts {
        rows: [
            [qsTr("Specimen ID"), record.specimen_id],
            [qsTr("Marker"), record.marker],
            [qsTr("Accepted MCH"), accepted.mch_pg ? accepted.mch_pg.join("–") + " pg" : null],
            [qsTr("Accepted MCV"), accepted.mcv_fl ? accepted.mcv_fl.join("–") + " fL" : null],
            [qsTr("Started"), record.time],
            [qsTr("Operator"), record.operator],
            [qsTr("Bead lot"), record.lot],
            [qsTr("Calibration"), record.calibration],
            [qsTr("Model"), record.model],
            [qsTr("Software"), record.software]
        ]
    }
}
