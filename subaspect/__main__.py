"""`python -m subaspect`."""

import sys

from subaspect.cli import main

sys.exit(main())
