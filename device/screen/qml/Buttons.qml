// A row of buttons of equal width.
import QtQuick.Layouts

RowLayout {
    spacing: Look.gap
    Layout.fillHeight: false
}
