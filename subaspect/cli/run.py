"""`subaspect run`."""

import argparse
import logging

from subaspect.cli import common
from subaspect.storage import Location


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--corpus", help=common.CORPUS_HELP)
    parser.add_argument("--out", metavar="DIR", help="The run folder: a path or an s3:// URI. By default runs/PRESET.")
    common.add_settings(parser, without=("keep",))


def run(args: argparse.Namespace) -> None:
    settings = common.load_settings(args)
    from subaspect.metrics.export import render
    from subaspect.pipeline import run as pipeline

    folder = Location.of(args.out or f"runs/{args.preset}")
    print(render(pipeline.run(args.corpus, folder, settings), "text"))
    if not args.corpus:
        print(pipeline.SAMPLE_NOTE)
    logging.getLogger("subaspect").info("The models, scores.json and report.html are in %s", folder)
