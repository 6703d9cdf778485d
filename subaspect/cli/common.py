"""Flags that several commands share."""

import argparse
import sys
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, get_args

from subaspect.config import PRESETS, Settings
from subaspect.corpus import reader
from subaspect.corpus.columns import References
from subaspect.corpus.document import Document, Rejected
from subaspect.devices import Device
from subaspect.errors import SubaspectError
from subaspect.pipeline.bucket import find_input
from subaspect.storage import Location

if TYPE_CHECKING:
    from subaspect.pipeline.batch import Batch
    from subaspect.pipeline.shards import Row

INPUT_HELP = "A file, a folder, a glob or an s3:// URI."
CORPUS_HELP = "Train, validation and test parts, or one set to split by id, or cnn_dailymail. By default a tiny sample."
OUT_HELP = "FILE.jsonl, or a folder for Parquet files."
STDIN = "-"
_CORPUS_FLAGS = {
    "text_column": "The text's column. By default article, document or text.",
    "reference_column": "The reference summary's column. By default highlights, summary or abstract.",
    "id_column": "The id's column. By default id; without one, ids are made.",
    "keep": "Columns to carry along, with commas between them; '*' for all.",
    "encoding": "The encoding of text files. By default utf-8.",
}


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of 1 or more, not '{text}'")
    return int(text)


def add_settings(parser: argparse.ArgumentParser, preset: bool = True, without: tuple[str, ...] = ()) -> None:
    """The flags that `load_settings` reads, but for those of the corpus that are named in `without`."""
    group = parser.add_argument_group("reading")
    for name, purpose in _CORPUS_FLAGS.items():
        if name not in without:
            group.add_argument(f"--{name.replace('_', '-')}", metavar="NAME", help=purpose)
    group = parser.add_argument_group("settings")
    if preset:
        group.add_argument("--preset", default="small", choices=list(PRESETS), help="The defaults. By default small.")
    group.add_argument("--config", metavar="FILE", help="Settings in YAML, on top of the defaults.")
    group.add_argument("--set", action="extend", nargs="+", default=[], metavar="KEY=VALUE", help="Single settings.")
    group.add_argument("--device", choices=get_args(Device), help="For every stage whose own device is auto.")
    group.add_argument("--verbose", action="store_true", help="Show Ray's own logs.")


def load_settings(args: argparse.Namespace, defaults: Mapping[str, object] | None = None) -> Settings:
    settings = Settings.load(getattr(args, "preset", "small"), args.config, args.set, defaults)
    flags = {f"corpus.{name}": getattr(args, name, None) for name in _CORPUS_FLAGS}
    for stage, workers in settings.resources:
        if getattr(workers, "device", None) == "auto":
            flags[f"resources.{stage}.device"] = args.device
    flags["resources.ray_logs"] = "shown" if args.verbose else None
    return settings.updated({key: value for key, value in flags.items() if value is not None})


def add_limit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--limit", type=positive, metavar="N", help="Use only the first N documents.")


def add_ray_choice(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--ray",
        action=argparse.BooleanOptionalAction,
        help="Whether to run on Ray. By default, with --out, for a large input, a URI or a cluster's job.",
    )


def input_files(source: str) -> list[Location]:
    """No file stands for standard input."""
    return [] if source == STDIN else find_input(source)


def documents(
    found: list[Location], settings: Settings, references: References
) -> Iterator[tuple[str, Document | Rejected]]:
    """The rows of `input_files`, read in this process, each with its file's name."""
    if found:
        return reader.read_named(found, settings.corpus, references)
    if sys.stdin.isatty():
        raise SubaspectError("Name a file, or pipe a text to standard input.")
    return (("standard input", row) for row in reader.read_stdin(settings.corpus))


def apply(batch: "Batch", source: str, out: str | None, ray: bool | None) -> "list[Row]":
    """Run on Ray or in this process. Without `out`, returns the rows for printing."""
    from subaspect.pipeline.output import Output

    found = input_files(source)
    output = Output(out, found) if out else None
    if ray and not (found and output):
        raise SubaspectError("Ray needs files to read, and --out to write to.")
    if found and output and (batch.is_worth_ray(found) if ray is None else ray):
        batch.on_ray(found, output)
        return []
    return batch.here(documents(found, batch.settings, batch.references), output)


def print_summaries(rows: "list[Row]") -> None:
    """A line for each sentence. Of several summaries, each stands under its id."""
    for number, row in enumerate(rows):
        if len(rows) > 1:
            print("\n" * bool(number) + f"# {row['id']}")
        print("\n".join(" ".join(sentence.split()) for sentence in row["summary"]))
