// A row of buttons, no taller than they need.
import QtQuick.Layouts

RowLayout {
    spacing: Look.gap
    Layout.fillHeight: false
}
