"""Compare sentence splitters for accuracy, speed and import time.

    pip install pysbd syntok blingfire
    python benchmarks/splitters.py --paragraphs xsum.jsonl --lists cnndm/test --rows 200

Neither corpus has true sentence boundaries, so each gives approximate ones:

- `--paragraphs` has cased text with a paragraph a line. The lines that end in a stop are joined with spaces, and a
  splitter should find each join again. That measures recall; the breaks it makes beyond those are counted.
- `--lists` has lists of sentences, which are joined with spaces. That measures precision and recall.
"""

import argparse
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from itertools import accumulate, islice
from typing import Any

import blingfire
import pysbd
import sentencex
from syntok import segmenter

from subaspect.corpus import files, formats
from subaspect.corpus.columns import choose
from subaspect.corpus.layout import has_stop
from subaspect.corpus.rows import Row
from subaspect.corpus.sentences import segment
from subaspect.corpus.settings import CorpusSettings

Splitter = Callable[[str], list[str]]

SPLITTERS: dict[str, tuple[str, Splitter]] = {
    "pysbd": ("pysbd", pysbd.Segmenter(language="en").segment),
    "syntok": ("syntok.segmenter", lambda text: ["".join(map(str, s)) for p in segmenter.analyze(text) for s in p]),
    "blingfire": ("blingfire", lambda text: blingfire.text_to_sentences(text).split("\n")),
    "sentencex": ("sentencex", lambda text: sentencex.segment("en", text)),
    "subaspect": ("sentencex", lambda text: segment(text)[0]),
}

# Each is one sentence.
ABBREVIATIONS = [
    "The award went to Dr. Okoro and Ms. Lind last year.",
    "She left the U.S. Navy after a decade.",
    "The bridge cost 3.5 million to repair.",
    "It opens on Jan. 5 if the weather holds.",
    "They wrote to Gov. Harlan and Lt. Col. Reyes about it.",
    "The train leaves at 9 a.m. Monday from the north platform.",
    "A novel by J. R. Vance won the prize.",
    '"Is that all?" she asked the clerk.',
]


def texts(source: str, skip: int, count: int) -> list[Any]:
    rows = (row.values for file in files.find(source) for row in formats.rows(file) if isinstance(row, Row))
    return [row[choose(tuple(row), CorpusSettings(), "ignored").text] for row in islice(rows, skip, skip + count)]


def boundaries(sentences: Iterable[str]) -> set[int]:
    """Places counted in letters and digits, so that the side on which a space or a quotation mark falls is ignored."""
    ends = list(accumulate(sum(map(str.isalnum, sentence)) for sentence in sentences))
    return set(ends) - {0, *ends[-1:]}


def compare(split: Splitter, documents: list[list[str]]) -> tuple[float, float, float]:
    """Precision and recall in per cent, and milliseconds a document."""
    start = time.process_time()
    results = [split(" ".join(document)) for document in documents]
    seconds = time.process_time() - start
    pairs = [(boundaries(result), boundaries(document)) for result, document in zip(results, documents, strict=True)]
    right = sum(len(found & true) for found, true in pairs)
    found_count, true_count = (sum(map(len, side)) for side in zip(*pairs, strict=True))
    return 100 * right / max(found_count, 1), 100 * right / true_count, 1000 * seconds / len(documents)


def import_milliseconds(module: str) -> float:
    code = f"import time; start = time.process_time(); import {module}; print(time.process_time() - start)"
    return 1000 * float(subprocess.check_output([sys.executable, "-c", code]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--paragraphs", required=True)
    parser.add_argument("--lists", required=True)
    parser.add_argument("--skip", type=int, default=0, help="rows to pass over in each corpus")
    parser.add_argument("--rows", type=int, default=200)
    args = parser.parse_args()

    articles = texts(args.paragraphs, args.skip, args.rows)
    cased = [[line for line in article.splitlines() if has_stop(line)] for article in articles]
    lowered = [[line.lower() for line in lines] for lines in cased]
    lists = texts(args.lists, args.skip, args.rows)
    probes = [case(probe) for probe in ABBREVIATIONS for case in (str, str.lower, str.upper)]

    print(
        "| splitter | cased: recall | other breaks per 100 | lower-cased: recall | lists: precision / recall "
        f"| kept whole, of {len(probes)} | ms an article | import, ms |\n" + "|---" * 8 + "|"
    )
    for name, (module, split) in SPLITTERS.items():
        precision, recall, milliseconds = compare(split, cased)
        lists_precision, lists_recall, _ = compare(split, lists)
        print(
            f"| {name} | {recall:.1f} | {100 * recall / precision - recall:.1f} | {compare(split, lowered)[1]:.1f} "
            f"| {lists_precision:.1f} / {lists_recall:.1f} | {sum(len(split(probe)) == 1 for probe in probes)} "
            f"| {milliseconds:.2f} | {import_milliseconds(module):.0f} |"
        )


if __name__ == "__main__":
    main()
