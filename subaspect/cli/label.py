"""`subaspect label`."""

import argparse

from subaspect.cli import common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", help=common.INPUT_HELP)
    parser.add_argument("--out", required=True, help=common.OUT_HELP)
    parser.add_argument("--model", metavar="RUN", help="Use this run's encoder, and add its relabelled code.")
    parser.add_argument("--vectors", action="store_true", help="Add the sentence vectors.")
    common.add_limit(parser)
    common.add_ray_choice(parser)
    common.add_settings(parser)


def run(args: argparse.Namespace) -> None:
    settings = common.load_settings(args)
    from subaspect.pipeline.commands import labelling

    batch = labelling(settings, args.model, args.vectors, args.limit)
    common.apply(batch, args.input, args.out, args.ray)
