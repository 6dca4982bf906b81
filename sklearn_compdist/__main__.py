"""`python -m sklearn_compdist` is the `compdist` command."""

import sys

from sklearn_compdist.cli import main

if __name__ == "__main__":
    sys.exit(main())
