"""`subaspect sweep` for `ray job submit`. It takes the same arguments."""

import sys

from subaspect.cli import main

if __name__ == "__main__":
    sys.exit(main(["sweep", *sys.argv[1:]]))
