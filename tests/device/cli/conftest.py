from tests.device.cli.bead_file import hologram  # noqa: F401
