"""`subaspect refine`."""

import argparse

from subaspect.cli import common
from subaspect.pipeline.commands import refining


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "input", nargs="?", default=common.STDIN, help=f"{common.INPUT_HELP} By default standard input."
    )
    parser.add_argument(
        "--column",
        "--text-column",
        default="summary",
        metavar="NAME",
        help="The summaries' column. By default summary.",
    )
    parser.add_argument(
        "--article-column", "--reference-column", metavar="NAME", help="The articles' column, which helps the editor."
    )
    parser.add_argument("--out", help=f"{common.OUT_HELP} By default the summaries are printed.")
    parser.add_argument("--denoiser", default="editor", help="editor (the default), overlap or a run folder.")
    common.add_limit(parser)
    common.add_ray_choice(parser)
    common.add_settings(parser, preset=False, without=("text_column", "reference_column"))


def run(args: argparse.Namespace) -> None:
    batch = refining(common.load_settings(args), args.denoiser, args.column, args.article_column, args.limit)
    common.print_summaries(common.apply(batch, args.input, args.out, args.ray))
