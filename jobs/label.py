"""`subaspect label` for `ray job submit`. It takes the same arguments."""

import sys

from subaspect.cli import main

if __name__ == "__main__":
    sys.exit(main(["label", "--ray", *sys.argv[1:]]))
