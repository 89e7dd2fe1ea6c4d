from tests.device.records.fixtures import stick, store  # noqa: F401
