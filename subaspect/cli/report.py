"""`subaspect report`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="RUN", help="The folder or s3:// URI of a run or a sweep.")


def run(args: argparse.Namespace) -> None:
    from subaspect.report.page import write_report
    from subaspect.storage import Location

    print(write_report(Location.of(args.folder)))
