import QtQuick

Rectangle {
    color: Look.card
    radius: Look.radius
}
