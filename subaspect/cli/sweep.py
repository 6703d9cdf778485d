"""`subaspect sweep`."""

import argparse
import logging
from pathlib import PurePath
from typing import get_args

from subaspect.cli import common
from subaspect.errors import SubaspectError
from subaspect.storage import Location
from subaspect.sweep.ledger import Ledger, described
from subaspect.sweep.space import SPACES, Search, Space

_SHOWN = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("space", metavar="SPACE", help=f"A YAML file, or one of {', '.join(SPACES)}.")
    parser.add_argument("--corpus", help=common.CORPUS_HELP)
    parser.add_argument("--out", metavar="DIR", help="A path or an s3:// URI. By default sweeps/SPACE.")
    parser.add_argument("--cache", metavar="RUN", help="Share the stages of this run or sweep, such as its encoding.")
    parser.add_argument("--search", choices=get_args(Search), help="In place of the space's own.")
    parser.add_argument("--trials", type=common.positive, metavar="N", help="For random and optuna search.")
    common.add_settings(parser, without=("keep",))


def run(args: argparse.Namespace) -> None:
    space = Space.load(args.space, search=args.search, trials=args.trials)
    if args.trials and space.search == "grid":
        raise SubaspectError(f"This grid has {space.size} trials. --trials needs --search random or optuna.")
    settings = common.load_settings(args, space.settings)
    from subaspect.pipeline.run import SAMPLE_NOTE
    from subaspect.pipeline.sweep import sweep

    folder = Location.of(args.out or f"sweeps/{PurePath(args.space).stem}")
    _print(sweep(args.corpus, folder, settings, space, Location.of(args.cache) if args.cache else None))
    if not args.corpus:
        print(SAMPLE_NOTE)
    logging.getLogger("subaspect").info("best.yaml, trials.csv and report.html are in %s", folder)


def _print(ledger: Ledger) -> None:
    print(f"{'trial':10}{'status':12}{'data':>5}{ledger.space.objective:>13}  settings")
    for trial in ledger.ranked[:_SHOWN]:
        figures = "" if trial.score is None else f"{trial.share:5.0%}{trial.score:13.2f}"
        print(f"{trial.name:10}{trial.status:12}{figures:18}  {described(trial.settings)}")
    if scores := [f"{trial.score:.2f}" for trial in ledger.repeats.values() if trial.score is not None]:
        print(f"The best trial under other seeds: {', '.join(scores)}")
