"""`python -m device` is the `holocyte` command."""

import sys

from device.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
