import ast
import collections
import re
from pathlib import Path

import pytest

from device import faults
from device.screen.fault_manual import manual

ROOT = Path(__file__).resolve().parents[2]
CODES = [fault.code for area in faults.areas().values() for fault in area]
# What takes a code, and as which argument.
TAKERS = {
    **dict.fromkeys(["CodedError", "InvalidFrame", "UnreadableFile", "BadSetting"], 0),
    **dict.fromkeys(["HardwareError", "StoreError", "Reason.of", "Standing", "self._cut"], 0),
    "_fault": 1,
}


@pytest.fixture(scope="module")
def nodes():
    packages = ("device", "models", "calibration", "firmware_bridge")
    paths = [path for package in packages for path in (ROOT / package).rglob("*.py")]
    trees = [ast.parse(path.read_bytes()) for path in paths if path.parent.name != "faults"]
    return [node for tree in trees for node in ast.walk(tree)]


def texts(node):
    if isinstance(node, ast.IfExp):
        return texts(node.body) | texts(node.orelse)
    return {node.value} if isinstance(node, ast.Constant) and isinstance(node.value, str) else set()


def test_every_code_that_is_raised_has_words(nodes):
    raised = set()
    for node in nodes:
        if isinstance(node, ast.Call):
            place = TAKERS.get(ast.unparse(node.func))
            if place is not None and place < len(node.args):
                raised |= texts(node.args[place])
        elif isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "code":
            raised |= texts(node.value)
    assert len(raised) > 50
    assert raised - set(CODES) == set()


def test_every_fault_with_words_can_occur(nodes):
    """This also catches a misspelt code that reaches its error through a table or a variable."""
    assert set(CODES) - {text for node in nodes for text in texts(node)} == set()


def test_each_fault_has_one_code_a_cause_and_an_action():
    assert [code for code, times in collections.Counter(CODES).items() if times > 1] == []
    for fault in map(faults.fault, CODES):
        assert re.fullmatch(r"[a-z0-9_]+", fault.code)
        assert fault.cause.endswith(".") and fault.action.endswith("."), fault.code


def test_the_manual_is_current():
    written = (ROOT / "docs/faults.md").read_text(encoding="utf-8")
    assert written == manual(), "run: python -m device.screen.fault_manual > docs/faults.md"
