// A result's numbers, each with its 95% interval.
import QtQuick
import QtQuick.Layouts

Card {
    id: figures

    required property var record
    readonly property var result: record.result
    readonly property var sample: result.slides.sample ?? null

    function span(limits, format) { return qsTr("%1 to %2").arg(format(limits[0])).arg(format(limits[1])); }
    function tenths(value) { return value.toFixed(1); }
    function hundredfold(value) { return tenths(100 * value); }

    function positive(name, summary) {
        return [name, Words.percent(summary.positive_fraction), span(summary.positive_interval, hundredfold)];
    }

    readonly property var rows: {
        if (!sample)
            return [positive(record.marker, result.slides.marker),
                    positive(qsTr("IgG"), result.slides.control),
                    [qsTr("Difference"), Words.points(result.difference),
                     span(result.difference_interval, Words.points)]];
        if (record.assay === "beads")
            return [positive(qsTr("Positive"), sample),
                    [qsTr("Accepted"),
                     result.accepted.positive_fraction.map(limit => +hundredfold(limit)).join("–") + "%", ""]];
        if (sample.mch_pg === null)
            return [[qsTr("Cells"), String(sample.cells), ""]].concat(count);
        return [[qsTr("MCH, pg"), tenths(sample.mch_pg), span(sample.mch_interval, tenths)],
                [qsTr("MCV*, fL"), tenths(sample.mcv_fl), span(sample.mcv_interval, tenths)],
                [qsTr("RDW*, %"), tenths(sample.rdw_percent), span(sample.rdw_interval, tenths)]
               ].concat(count);
    }
    readonly property var count: {
        const millions = value => (value / 1e6).toFixed(2);
        return sample?.cells_per_ul === undefined ? []
            : [[qsTr("10⁶/µL"), millions(sample.cells_per_ul), span(sample.cells_per_ul_interval, millions)]];
    }

    GridLayout {
        anchors.fill: parent
        anchors.margins: Look.gap / 2
        anchors.leftMargin: Look.gap
        anchors.rightMargin: Look.gap
        columns: 3
        rowSpacing: 0
        columnSpacing: Look.gap

        Label {
            text: figures.sample ? qsTr("%1 cells").arg(figures.sample.cells)
                : qsTr("Positive, of %1 and %2 cells").arg(figures.result.slides.marker.cells)
                                                      .arg(figures.result.slides.control.cells)
            size: 13
            color: Look.soft
            wrapMode: Text.NoWrap
            fontSizeMode: Text.HorizontalFit
            Layout.columnSpan: 2
            Layout.fillWidth: true
        }
        Label {
            text: figures.rows.some(row => row[2]) ? qsTr("95% interval") : ""
            size: 13
            color: Look.soft
            Layout.alignment: Qt.AlignRight
        }
        Repeater {
            model: 3 * figures.rows.length

            Label {
                required property int index
                readonly property int column: index % 3

                text: figures.rows[Math.floor(index / 3)]?.[column] ?? ""
                size: [16, 19, 15][column] * (Look.wide ? 1 : 1.15)
                strong: column === 1
                wrapMode: Text.NoWrap
                horizontalAlignment: column ? Text.AlignRight : Text.AlignLeft
                Layout.alignment: Qt.AlignRight
                Layout.leftMargin: column === 2 ? Look.gap / 2 : 0
                Layout.fillWidth: column === 0
                Layout.fillHeight: true
                Layout.preferredHeight: 1
            }
        }
    }
}
