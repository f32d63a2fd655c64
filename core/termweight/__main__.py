"""`python -m termweight`."""

import sys

from termweight.cli import main

if __name__ == "__main__":
    sys.exit(main())
