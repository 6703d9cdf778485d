"""`subaspect evaluate`."""

import argparse
import codecs
import os
import re
import warnings
from contextlib import closing

from subaspect.cli import common
from subaspect.config import Settings
from subaspect.corpus.formats import stem
from subaspect.errors import SubaspectError
from subaspect.metrics.evaluate import score
from subaspect.metrics.inputs import outputs_in, references_in
from subaspect.metrics.join import Join
from subaspect.storage import Location

_NAMED = re.compile(r"([^=/\\]+)=(.+)")
_FORMATS = ("json", "csv", "md", "tex")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_systems(parser)
    parser.add_argument("--baseline", metavar="NAME", help="A system or lead-3, to test against. By default the first.")
    for flag, model, what in (("--bertscore", "MODEL[:LAYER]", "BERTScore"), ("--aspects", "ENCODER", "aspect shares")):
        parser.add_argument(flag, nargs="?", const=True, default=False, metavar=model, help=f"Add {what}. Slow.")
    parser.add_argument("--out", action="append", default=[], metavar="FILE", help="A .json, .csv, .md or .tex file.")
    parser.add_argument("--ray", action=argparse.BooleanOptionalAction, help="By default, Ray scores a large set.")


def add_systems(parser: argparse.ArgumentParser) -> None:
    """The arguments that `load_settings` and `joined` read."""
    parser.add_argument("outputs", nargs="+", metavar="[NAME=]OUTPUT", help=f"A system's output. {common.INPUT_HELP}")
    parser.add_argument("--references", metavar="CORPUS", help="By default, those in the first OUTPUT.")
    parser.add_argument("--column", action="append", metavar="NAME", help="By default summary. Repeat it for several.")
    parser.add_argument("--output-encoding", metavar="NAME", help="The outputs' encoding, if it is not --encoding.")
    parser.add_argument("--seed", type=int, help="By default 0.")
    common.add_settings(parser, preset=False, without=("keep",))


def load_settings(args: argparse.Namespace) -> Settings:
    return common.load_settings(args).updated({} if args.seed is None else {"seed": args.seed})


def joined(args: argparse.Namespace, settings: Settings) -> Join:
    """Each column of each output is a system."""
    columns = args.column or ["summary"]
    outputs = list(map(_split, args.outputs))
    references = args.references or outputs[0][1]
    shared = Location.of(references) in (Location.of(source) for _, source in outputs)
    reading = settings.corpus
    if args.output_encoding:
        reading = settings.updated({"corpus.encoding": args.output_encoding}).corpus
    elif not shared and not codecs.lookup(reading.encoding).name.startswith("utf-8"):
        fix = "If subaspect wrote them, add --output-encoding utf-8."
        warnings.warn(f"The outputs are read as {reading.encoding} too. {fix}", stacklevel=1)
    systems = {}
    for given, source in outputs:
        for column in columns:
            name = given or stem(Location.of(source).name)
            if args.column and len(outputs) == 1 and not given:
                name = column
            elif len(columns) > 1:
                name = f"{name}/{column}"
            if name in systems:
                raise SubaspectError(f"Two systems are called {name!r}. Name them, as in first={source}.")
            systems[name] = outputs_in(source, column, reading)
    return Join(references_in(references, settings.corpus, columns if shared else ()), systems)


def run(args: argparse.Namespace) -> None:
    settings = load_settings(args)
    files = {Location.of(out): out.rpartition(".")[2].lower() for out in args.out}
    read = {Location.of(_split(source)[1]) for source in [*args.outputs, args.references] if source}
    for file, format in files.items():
        if format not in _FORMATS:
            raise SubaspectError(f"--out takes a file that ends in .{', .'.join(_FORMATS)}, not {file.name}.")
        if file in read:
            raise SubaspectError(f"--out would overwrite the input {file}.")
    with closing(joined(args, settings)) as join:
        scores = score(join, settings, args.baseline, args.bertscore, args.aspects, args.ray)
    for file, format in files.items():
        file.write_bytes(scores.export(format).encode())
    print(scores, end="")


def _split(output: str) -> tuple[str | None, str]:
    """NAME=PATH, unless a file is called so."""
    named = _NAMED.fullmatch(output)
    return (named[1], named[2]) if named and not os.path.exists(output) else (None, output)
