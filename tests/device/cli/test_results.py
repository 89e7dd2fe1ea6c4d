import pytest

from device.records.store import Store
from tests.device.records import stocking


@pytest.fixture
def data(tmp_path):
    with Store(tmp_path, simulated=False, daemon=True) as store:
        stocking.bead_test(store)
    return "--data", tmp_path


def test_an_unknown_number_does_not_hide_the_tests_after_it(holocyte, data):
    status, (unknown, known) = holocyte("results", 99, 1, *data)
    assert (status, unknown["id"], unknown["reason"]["code"]) == (1, 99, "no_such_test")
    assert (known["id"], known["kind"]) == (1, "specimen")


def test_a_search_typed_in_another_encoding_finds_nothing(holocyte, data):
    assert holocyte("results", "--search", "\udce9", *data) == (0, [])
