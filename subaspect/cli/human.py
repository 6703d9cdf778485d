"""Export blind rating sheets, and score those that come back."""

import argparse
from contextlib import closing

from subaspect.cli.evaluate import add_systems, joined
from subaspect.errors import SubaspectError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(dest="step", required=True)
    export = steps.add_parser("export", help="write a sheet for each rater, and the key")
    add_systems(export)
    export.add_argument("--out", required=True, metavar="DIR", help="a new folder for the study")
    export.add_argument(
        "--questions", metavar="FILE", help="a table of id, question and answer, for question answering"
    )
    export.add_argument("--raters", type=int, metavar="N", help="default: 5, or with --questions two for each summary")
    export.add_argument("--documents", type=int, default=50, metavar="N", help="how many to draw (default: 50)")
    export.add_argument("--seed", type=int, default=0)
    score = steps.add_parser("score", help="score the returned sheets")
    score.add_argument("study", metavar="DIR", help="the folder that export wrote")
    score.add_argument("sheets", nargs="*", metavar="SHEET", help="files or folders (default: DIR/sheets)")
    score.add_argument("--out", metavar="FILE.json", help="store the result too")
    score.add_argument("--encoding", default="utf-8", help="of CSV files, such as cp1252 or utf-16")


def run(args: argparse.Namespace) -> None:
    (_export if args.step == "export" else _score)(args)


def _export(args: argparse.Namespace) -> None:
    from subaspect.human.export import MAX_RATERS, export_best_worst, export_questions
    from subaspect.storage import Location

    if args.documents < 1 or (args.raters is not None and not 1 <= args.raters <= MAX_RATERS):
        raise SubaspectError(f"--documents must be 1 or more, and --raters from 1 to {MAX_RATERS:,}.")
    folder = Location.of(args.out)
    study = folder, args.raters, args.documents, args.seed
    with closing(joined(args)) as join:
        if args.questions:
            count = export_questions(join, Location.of(args.questions), args.encoding, *study)
        else:
            count = export_best_worst(join, *study)
    print(f"Wrote {count} sheet(s) to {folder / 'sheets'}. Keep {folder / 'key.json'} from the raters.")


def _score(args: argparse.Namespace) -> None:
    from subaspect.human.score import render, score
    from subaspect.human.sheets import find_sheets
    from subaspect.storage import Location

    folder = Location.of(args.study)
    out = args.out and Location.of(args.out)
    if out and (out == folder / "key.json" or not out.name.endswith(".json")):
        raise SubaspectError("--out takes a file that ends in .json, other than the study's key.")
    result = score(folder, find_sheets(map(Location.of, args.sheets or [folder / "sheets"])), args.encoding)
    print(render(result))
    if out:
        out.write_json(result)
