// Any one-line question. Open it with a title and `then`.
import QtQuick
import ".."

Entry {}
