"""Write a run's report: one HTML file, and its plots as SVG."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="RUN", help="the folder or s3:// URI of a run or a sweep")


def run(args: argparse.Namespace) -> None:
    from subaspect.report.page import write_report
    from subaspect.storage import Location

    print(write_report(Location.of(args.folder)))
