"""`subaspect human`."""

import argparse
from contextlib import closing
from typing import get_args

from subaspect.cli import common
from subaspect.cli.evaluate import add_systems, joined, load_settings
from subaspect.config import Settings
from subaspect.devices import Device
from subaspect.errors import SubaspectError
from subaspect.human.export import MAX_RATERS, export_best_worst, export_questions
from subaspect.human.score import render, score
from subaspect.human.sheets import find_sheets
from subaspect.storage import Location


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(dest="step", required=True)
    export = steps.add_parser("export", help="Write a sheet for each rater, and the key.", conflict_handler="resolve")
    add_systems(export)
    # Sheets need neither a device nor Ray, but scripts pass these flags to every command.
    export.add_argument("--device", choices=get_args(Device), help=argparse.SUPPRESS)
    export.add_argument("--verbose", action="store_true", help=argparse.SUPPRESS)
    export.add_argument("--out", required=True, metavar="DIR", help="A new folder for the study.")
    export.add_argument(
        "--questions", metavar="FILE", help="A table of id, question and answer, for question answering."
    )
    export.add_argument(
        "--raters", type=common.positive, metavar="N", help="By default 5, or with --questions two for each summary."
    )
    export.add_argument("--documents", type=common.positive, default=50, metavar="N", help="By default 50.")
    score = steps.add_parser("score", help="Score the returned sheets.")
    score.add_argument("study", metavar="DIR", help="The folder that export wrote.")
    score.add_argument("sheets", nargs="*", metavar="SHEET", help="Files or folders. By default DIR/sheets.")
    score.add_argument("--out", metavar="FILE.json", help="Store the result, with the answers to check.")
    score.add_argument("--encoding", default="utf-8", help="The encoding of CSV files. By default utf-8.")


def run(args: argparse.Namespace) -> None:
    (_export if args.step == "export" else _score)(args)


def _export(args: argparse.Namespace) -> None:
    if args.raters and args.raters > MAX_RATERS:
        raise SubaspectError(f"The limit for --raters is {MAX_RATERS:,}.")
    settings = load_settings(args)
    folder = Location.of(args.out)
    study = folder, args.raters, args.documents, settings.seed
    with closing(joined(args, settings)) as join:
        if args.questions:
            count = export_questions(join, Location.of(args.questions), settings.corpus.encoding, *study)
        else:
            count = export_best_worst(join, *study)
    print(f"Wrote {count} sheet(s) to {folder / 'sheets'}. Keep {folder / 'key.json'} from the raters.")


def _score(args: argparse.Namespace) -> None:
    folder = Location.of(args.study)
    out = args.out and Location.of(args.out)
    if out and (out == folder / "key.json" or not out.name.endswith(".json")):
        raise SubaspectError("--out takes a file that ends in .json, other than the study's key.")
    encoding = Settings().updated({"corpus.encoding": args.encoding}).corpus.encoding
    result = score(folder, find_sheets(map(Location.of, args.sheets or [folder / "sheets"])), encoding)
    print(render(result))
    if out:
        out.write_json(result)
