"""`subaspect noise` for `ray job submit`. It takes the same arguments."""

import sys

from subaspect.cli import main

if __name__ == "__main__":
    sys.exit(main(["noise", "--ray", *sys.argv[1:]]))
