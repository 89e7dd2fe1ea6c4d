import numpy as np

from device.studies.cache import Cache, digest


def test_a_result_is_made_once_and_again_only_if_its_file_is_damaged(tmp_path):
    made = []

    def make():
        made.append(1)
        return {"values": np.arange(500)}

    for _ in range(2):
        assert Cache(tmp_path).arrays("kind", "key", make)["values"][-1] == 499
    assert len(made) == 1
    (path,) = tmp_path.rglob("*.npz")
    path.write_bytes(path.read_bytes()[:100])
    assert Cache(tmp_path).arrays("kind", "key", make)["values"][-1] == 499
    assert len(made) == 2


def test_a_key_follows_every_value_of_a_large_array():
    values = np.zeros((100, 100))
    keys = {digest(values), digest(values.copy()), digest(values.ravel())}
    values[50, 50] = 1
    assert len(keys | {digest(values)}) == 3
