"""Does the denoiser help where it can, and do no harm where it cannot? Prints the tables of docs/refine.md.

python benchmarks/refine.py TEST_SPLIT --systems cnndm-test.parquet [--summaries top5.jsonl] [--only lexrank speed]
"""

import argparse
import json
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from corpora import add_corpus, load

from subaspect.corpus.document import Document
from subaspect.hashing import seeded
from subaspect.metrics.repetition import repeat_rate
from subaspect.metrics.rouge import rouge
from subaspect.refiner import Refiner
from subaspect.selector.lexrank import lexrank_order
from subaspect.summarizer import Summarizer

Summaries = Sequence[list[str]]


def table(title: str, *columns: str) -> None:
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def scores(summaries: Summaries, references: Summaries) -> np.ndarray:
    return np.array([rouge(*pair) for pair in zip(summaries, references, strict=True)])


def means(values: np.ndarray, sign: str = "") -> str:
    return " / ".join(f"{mean:{sign}.2f}" for mean in values.mean(axis=0))


def interval(differences: np.ndarray) -> str:
    """A paired difference with its 95% interval."""
    return f"{differences.mean():+.2f} ± {1.96 * differences.std() / len(differences) ** 0.5:.2f}"


def lengths(summaries: Summaries) -> np.ndarray:
    return np.array([sum(len(sentence.split()) for sentence in summary) for summary in summaries])


def first_words(summary: list[str], limit: int) -> list[str]:
    words = [sentence.split() for sentence in summary]
    starts = accumulate(map(len, words), initial=0)
    return [" ".join(part[: limit - start]) for part, start in zip(words, starts, strict=False) if start < limit]


def cut_by_words(summaries: Summaries, mean: float) -> Summaries:
    """Every summary stops at the same word, chosen to give this mean length."""
    sizes = lengths(summaries)
    limit = min(range(1, sizes.max() + 1), key=lambda limit: abs(sizes.clip(max=limit).mean() - mean))
    return [first_words(summary, limit) for summary in summaries]


def cut_by_sentences(summaries: Summaries, mean: float) -> Summaries:
    """Every summary keeps its first k or k + 1 sentences, in the proportion that gives this mean length."""
    counts = range(1, max(map(len, summaries)) + 1)
    count = np.interp(mean, [lengths([summary[:k] for summary in summaries]).mean() for k in counts], counts)
    return [summary[: int(count + i % 100 / 100)] for i, summary in enumerate(summaries)]


class Benchmark:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.documents = load(args)
        self.refiner = Refiner.load(args.denoiser)
        self.systems = pq.read_table(args.systems).to_pydict() if args.systems else None

    def refine(self, summaries: Summaries, documents: Iterable[Document] | None = None) -> Summaries:
        articles = None if documents is None else [document.sentences for document in documents]
        return [refined.sentences for refined in self.refiner.pipe(summaries, articles)]

    def extracts(self, title: str, systems: dict[str, Summaries], documents: list[Document]) -> None:
        columns = ("input", "ROUGE", "article", "change", "words", "L over a sentence cut", "L over a word cut")
        table(f"{title}, {len(documents):,} documents", *columns)
        references = [document.reference or [] for document in documents]
        for name, summaries in systems.items():
            before = scores(summaries, references)
            for given in (documents, None):
                refined = self.refine(summaries, given)
                after, length = scores(refined, references), lengths(refined).mean()
                cuts = [scores(cut(summaries, length), references) for cut in (cut_by_sentences, cut_by_words)]
                words = f"{lengths(summaries).mean():.0f} → {length:.0f}"
                over = [interval((after - cut)[:, 2]) for cut in cuts]
                row(name, means(before), "yes" if given else "no", means(after - before, "+"), words, *over)

    def lexrank(self) -> None:
        ranked = [(document.sentences, lexrank_order(document.sentences)) for document in self.documents]
        systems: dict[str, Summaries] = {
            f"LexRank, {k}": [[text[i] for i in sorted(order[:k])] for text, order in ranked] for k in range(2, 7)
        }
        self.extracts("LexRank", systems, self.documents)

    def selectors(self) -> None:
        texts = [document.sentences for document in self.documents]
        systems: dict[str, Summaries] = {"Lead-5": [text[:5] for text in texts]}
        systems[self.args.model] = [summary.sentences for summary in Summarizer.load(self.args.model).pipe(texts)]
        self.extracts("Selectors", systems, self.documents)

    def summaries(self) -> None:
        if file := self.args.summaries:
            found = {line["id"]: line["summary"] for line in map(json.loads, file.read_bytes().splitlines())}
            documents = [document for document in self.documents if document.id in found]
            self.extracts("From a file", {file.stem: [found[document.id] for document in documents]}, documents)

    def rnn(self) -> None:
        if not self.systems:
            return
        given, references = self.systems["rnn"], self.systems["highlights"]
        untuned = np.array([not name.startswith("0") for name in self.systems["id"]])
        baseline = [refined.sentences for refined in Refiner.load("overlap").pipe(given)]
        outputs = {"none": given, "overlap": baseline, self.args.denoiser: self.refine(given)}
        found = {name: scores(summaries, references) for name, summaries in outputs.items()}
        over = f"over the baseline, on the {untuned.sum():,} rows not tuned on"
        table(f"The RNN's {len(given):,} summaries", "denoiser", "ROUGE", "repeat rate", over)
        for name, summaries in outputs.items():
            differences = " / ".join(map(interval, (found[name] - found["overlap"])[untuned].T))
            row(name, means(found[name]), f"{np.mean(list(map(repeat_rate, summaries))):.2f}", differences)

    def references(self) -> None:
        table("Human references that come back untouched", "rows", "article", "all", "longest quarter", "longest tenth")
        own = [document.reference or [] for document in self.documents]
        cases: list[tuple[Summaries, list[Document] | None]] = [(own, self.documents), (own, None)]
        for references, given in cases + ([(self.systems["highlights"], None)] if self.systems else []):
            same = np.array([a == b for a, b in zip(self.refine(references, given), references, strict=True)])
            sizes = lengths(references)
            shares = [f"{same[sizes >= np.quantile(sizes, level)].mean():.1%}" for level in (0, 0.75, 0.9)]
            row(f"{len(references):,}", "yes" if given else "no", *shares)

    def positions(self) -> None:
        """A repeat counts as removed when at most one copy is left."""
        documents = [
            d for d in self.documents[: self.args.rows // 2] if len(d.reference or []) > 1 < len(d.sentences) - 3
        ]
        table(f"Noise removed, {len(documents):,} documents", "summary", "noise", "article", "first", "middle", "last")
        for name in ("reference", "Lead-3"):
            clean = [d.reference or [] if name == "reference" else d.sentences[:3] for d in documents]
            for kind in ("repeat", "extra"):
                pools = clean if kind == "repeat" else [document.sentences[3:] for document in documents]
                noise = [seeded(document.id).choice(pool) for document, pool in zip(documents, pools, strict=True)]
                for given in (documents, None) if kind == "extra" else (None,):
                    shares = [self._removed(clean, noise, place, given) for place in (0, 0.5, 1)]
                    row(name, kind, "yes" if given else "no", *(f"{share:.1%}" for share in shares))

    def _removed(self, clean: Summaries, noise: list[str], place: float, given: list[Document] | None) -> float:
        removed = 0
        for i, (summary, sentence) in enumerate(zip(clean, noise, strict=True)):
            at = int(place * len(summary))
            noisy = [*summary[:at], sentence, *summary[at:]]
            edits = self.refiner(noisy, given[i].sentences if given else None).edits
            removed += any(
                edit.action == "deleted" for edit, text in zip(edits, noisy, strict=True) if text == sentence
            )
        return removed / len(clean)

    def speed(self) -> None:
        documents = self.documents[:500]
        summaries = [document.sentences[:4] for document in documents]
        overlap = Refiner.load("overlap")
        runs: dict[str, Callable[[], object]] = {
            "overlap": lambda: list(overlap.pipe(summaries)),
            self.args.denoiser: lambda: self.refine(summaries),
            f"{self.args.denoiser}, with the article": lambda: self.refine(summaries, documents),
        }
        table(
            f"Summaries of {lengths(summaries).mean():.0f} words, one core", "denoiser", "a second", "time ÷ overlap's"
        )
        seconds = {}
        for name, run in runs.items():
            start = time.process_time()
            run()
            seconds[name] = time.process_time() - start
            row(name, f"{len(summaries) / seconds[name]:,.0f}", f"{seconds[name] / seconds['overlap']:.1f}")


def main() -> None:
    parts = ["speed", "rnn", "references", "positions", "lexrank", "selectors", "summaries"]
    parser = argparse.ArgumentParser(description=__doc__)
    add_corpus(parser, rows=1000)
    parser.add_argument("--systems", help="Nikolov et al.'s outputs: Parquet with id, highlights and rnn.")
    parser.add_argument("--summaries", type=Path, help="What `subaspect summarize --out` wrote for the same corpus.")
    parser.add_argument("--denoiser", default="editor")
    parser.add_argument("--model", default="news", help="The selector whose summaries are refined.")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    args = parser.parse_args()
    benchmark = Benchmark(args)
    for part in args.only:
        getattr(benchmark, part)()


if __name__ == "__main__":
    main()
