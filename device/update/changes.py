"""CHANGELOG.md as plain lines for the screen."""

import re

_VERSION = re.compile(r"^## +(\S+).*$", re.MULTILINE)
_ITEM = re.compile(r"\n(?=\n|[-*] |\d+\. |\||#)")
_TABLE_HEAD = re.compile(r"^\|.*\n\|[-|: ]+$", re.MULTILINE)
_MARKUP = re.compile(r"^(?:[-*]|#+) |\*\*|`|\[(?=[^\]]*\]\()|\]\([^)]*\)")


def changes_in(changelog: str) -> dict[str, list[str]]:
    """Each numbered version's headings, paragraphs, items and table rows, one to a line."""
    _, *parts = _VERSION.split(changelog)
    return {
        version: [line for line in map(_plain, _ITEM.split(_TABLE_HEAD.sub("", text))) if line]
        for version, text in zip(parts[::2], parts[1::2], strict=True)
        if re.fullmatch(r"\d+(\.\d+)*", version)
    }


def _plain(item: str) -> str:
    line = " ".join(item.split())
    if line.startswith("#"):
        line += ":"
    return _MARKUP.sub("", line).strip("| ").replace(" | ", " → ")
