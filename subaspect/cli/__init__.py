"""The `subaspect` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import io
import logging
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from subaspect.errors import SubaspectError

COMMANDS = {
    "summarize": "Summarize a text or a corpus.",
    "refine": "Remove repetition and padding from any system's summaries.",
    "run": "Train the selector and the denoiser on a corpus, and score them.",
    "sweep": "Search for the best settings, on the validation split.",
    "status": "Show each stage of a run: its state, rows, rejects and time.",
    "label": "Write each document's oracle, subsets and code.",
    "noise": "Write pairs of noisy and clean summaries.",
    "evaluate": "Score any system's summaries.",
    "report": "Write a run's HTML report again.",
    "human": "Export rating sheets, and score those that come back.",
}

log = logging.getLogger("subaspect")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    arguments = sys.argv[1:] if arguments is None else arguments
    parser = argparse.ArgumentParser(prog="subaspect", description="Summaries that you can steer.")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if name in arguments[:1]:  # The other commands' imports would slow the start.
            import_module(f"subaspect.cli.{name}").add_arguments(subparser)
    args = parser.parse_args(arguments)

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: log.warning("Warning: %s", message)
            import_module(f"subaspect.cli.{args.command}").run(args)
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (SubaspectError, OSError) as error:
        log.error("Error: %s", error)
        return 1
    except KeyboardInterrupt:
        log.error("Interrupted. What was finished on Ray is kept, and the same command goes on from there.")
        return 130
    return 0
