"""`subaspect noise`."""

import argparse

from subaspect.cli import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", help=common.INPUT_HELP)
    parser.add_argument("--out", required=True, help=common.OUT_HELP)
    parser.add_argument("--model", metavar="RUN", help="Reword extra sentences with this run's paraphraser.")
    common.add_limit(parser)
    common.add_ray_choice(parser)
    common.add_settings(parser)


def run(args: argparse.Namespace) -> None:
    settings = common.load_settings(args)
    from subaspect.pipeline.commands import noising

    common.apply(noising(settings, args.model, args.limit), args.input, args.out, args.ray)
