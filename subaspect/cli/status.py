"""`subaspect status`."""

import argparse
from collections import Counter

from subaspect.errors import SubaspectError
from subaspect.pipeline.lease import is_held
from subaspect.storage import Location


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", help="The --out of a run, a sweep or another command that ran on Ray.")


def run(args: argparse.Namespace) -> None:
    given = Location.of(args.run)
    jobs = {folder: folder for folder in (given, given / "_work", given.parent / f"_{given.name}.work")}
    jobs[given / "trials" / "shared"] = given
    folder = next((folder for folder in jobs if (folder / "run.json").exists()), None)
    if folder is None:
        raise SubaspectError(f"There is no run in {args.run}.")
    alive = is_held(jobs[folder] / "lease.json")
    print(f"{'stage':14}{'state':13}{'parts':>13}{'rows':>14}{'rejected':>10}{'worker time':>14}")
    for name, stage in (folder / "run.json").read_json()["stages"].items():
        state = "killed" if stage["state"] == "running" and not alive else stage["state"]
        parts = f"{stage['parts_done']:,}/{stage['parts']:,}"
        print(f"{name:14}{state:13}{parts:>13}{stage['rows']:14,}{stage['rejected']:10,}{stage['seconds']:12,.0f} s")
    if (given / "sweep.json").exists():
        states = Counter(trial["status"] for trial in (given / "sweep.json").read_json()["trials"])
        print("Trials:", ", ".join(f"{count} {state}" for state, count in states.items()) or "none yet")
