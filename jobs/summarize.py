"""`subaspect summarize` for `ray job submit`. It takes the same arguments."""

import sys

from subaspect.cli import main

if __name__ == "__main__":
    sys.exit(main(["summarize", "--ray", *sys.argv[1:]]))
