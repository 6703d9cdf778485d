"""Score any systems' summaries against references."""

import argparse
import os
import re
from contextlib import closing
from typing import TYPE_CHECKING

from subaspect.errors import SubaspectError

if TYPE_CHECKING:
    from subaspect.metrics.join import Join

_NAMED = re.compile(r"([^=/\\]+)=(.+)")
_SETTINGS = ("text_column", "reference_column", "id_column", "encoding")
_FORMATS = ("json", "csv", "md", "tex")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_systems(parser)
    parser.add_argument("--baseline", metavar="NAME", help="a system, or lead-3, to test against (default: the first)")
    parser.add_argument(
        "--bertscore", nargs="?", const=True, default=False, metavar="MODEL[:LAYER]", help="add BERTScore (slow)"
    )
    parser.add_argument(
        "--aspects", nargs="?", const=True, default=False, metavar="ENCODER", help="add the aspect shares (slow)"
    )
    parser.add_argument("--out", action="append", default=[], metavar="FILE", help="a .json, .csv, .md or .tex file")
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    parser.add_argument("--workers", type=int, metavar="N", help="at most N Ray workers; 0 for none (default: by size)")
    parser.add_argument("--seed", type=int, default=0, help="for the intervals and the test")


def add_systems(parser: argparse.ArgumentParser) -> None:
    """The arguments that `joined` reads."""
    parser.add_argument("outputs", nargs="+", metavar="[NAME=]OUTPUT", help="a system's file, folder, glob or URI")
    parser.add_argument("--references", metavar="CORPUS", help="the references (default: those in the first OUTPUT)")
    parser.add_argument(
        "--column", action="append", metavar="NAME", help="the outputs' column (default: summary); repeat for several"
    )
    for role in ("reference", "text", "id"):
        parser.add_argument(f"--{role}-column", metavar="NAME")
    parser.add_argument("--encoding", default="utf-8", help="of text files, such as cp1252 or utf-16")


def joined(args: argparse.Namespace) -> "Join":
    from subaspect.corpus.formats import stem
    from subaspect.corpus.settings import CorpusSettings
    from subaspect.metrics.inputs import outputs_in, references_in
    from subaspect.metrics.join import Join
    from subaspect.storage import Location

    settings = CorpusSettings(**{name: getattr(args, name) for name in _SETTINGS})
    columns = args.column or ["summary"]
    systems, sources = {}, []
    for output in args.outputs:
        name, source = _split(output)
        sources.append(source)
        for column in columns:
            title = name or (column if args.column and len(args.outputs) == 1 else stem(Location.of(source).name))
            if len(columns) > 1:
                title = f"{title}/{column}" if len(args.outputs) > 1 else column
            if title in systems:
                raise SubaspectError(f"Two systems are called {title!r}. Name them, as in first={source}.")
            systems[title] = outputs_in(source, column, settings)
    own = args.references is None or Location.of(args.references) in map(Location.of, sources)
    return Join(references_in(args.references or sources[0], settings, columns if own else ()), systems)


def run(args: argparse.Namespace) -> None:
    from subaspect.metrics.evaluate import score
    from subaspect.storage import Location

    files = {Location.of(out): out.rpartition(".")[2].lower() for out in args.out}
    read = {Location.of(_split(source)[1]) for source in [*args.outputs, args.references] if source}
    for file, format in files.items():
        if format not in _FORMATS:
            raise SubaspectError(f"--out takes a file that ends in .{', .'.join(_FORMATS)}, not {file.name}.")
        if file in read:
            raise SubaspectError(f"--out would overwrite the input {file}.")
    with closing(joined(args)) as join:
        scores = score(join, args.baseline, args.bertscore, args.aspects, args.device, args.workers, args.seed)
    print(scores, end="")
    for file, format in files.items():
        file.write_bytes(scores.export(format).encode())


def _split(output: str) -> tuple[str | None, str]:
    """NAME=PATH, unless a file is called so."""
    named = _NAMED.fullmatch(output)
    return (named[1], named[2]) if named and not os.path.exists(output) else (None, output)
