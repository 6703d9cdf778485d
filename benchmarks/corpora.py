"""The documents that a benchmark runs on."""

import argparse
from itertools import islice

from subaspect.corpus import files
from subaspect.corpus.document import Document
from subaspect.corpus.reader import read_all
from subaspect.corpus.settings import CorpusSettings


def add_corpus(parser: argparse.ArgumentParser, rows: int) -> None:
    parser.add_argument("corpus", nargs="?", default=files.SAMPLE.uri, help="By default the bundled sample.")
    parser.add_argument("--rows", type=int, default=rows, help="Use the first N documents.")


def load(args: argparse.Namespace) -> list[Document]:
    rows = read_all(files.find(args.corpus), CorpusSettings(), "required")
    return list(islice((row for row in rows if isinstance(row, Document)), args.rows))
