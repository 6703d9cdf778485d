"""ROUGE of the selectors beside the lead and sumy's LexRank, with 95% intervals for the gain over the lead.

python benchmarks/summaries.py CNNDM/test --bertscore 200
python benchmarks/summaries.py xsum.jsonl --skip 200 --sentences 1 --position-blind --lexrank
"""

import argparse
from collections.abc import Iterable, Sequence

import numpy as np
from corpora import add_corpus, load

from subaspect.corpus.document import Document
from subaspect.metrics.bertscore import DEFAULT, BertScore
from subaspect.metrics.rouge import rouge
from subaspect.selector.lexrank import lexrank_order
from subaspect.summarizer import Summarizer


def first(document: Document, order: Iterable[int], sentences: int | None, words: int | None) -> list[str]:
    """A baseline's summary: its first sentences, or under a budget each one that still fits."""
    chosen = []
    if words:
        for index in order:
            if (length := len(document.sentences[index].split())) <= words:
                chosen.append(index)
                words -= length
    else:
        chosen = list(order)[: sentences or 3]
    return [document.sentences[index] for index in sorted(chosen)]


def scores(documents: Sequence[Document], summaries: Sequence[Sequence[str]]) -> np.ndarray:
    return np.array([rouge(s, document.reference or ()) for s, document in zip(summaries, documents, strict=True)])


def gains(values: np.ndarray, baseline: np.ndarray) -> str:
    """Each column's mean, and its mean difference from the baseline's."""
    differences = values - baseline
    margins = 1.96 * differences.std(axis=0) / np.sqrt(len(values))
    columns = zip(values.mean(axis=0), differences.mean(axis=0), margins, strict=True)
    return "  ".join(f"{mean:5.2f} ({gain:+.2f} ±{margin:.2f})" for mean, gain, margin in columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_corpus(parser, rows=100_000)
    parser.add_argument("--skip", type=int, default=0, help="Leave out the first N documents, which were tuned on.")
    parser.add_argument("--models", nargs="+", default=["news", "news-fast"])
    parser.add_argument("--sentences", type=int)
    parser.add_argument("--words", type=int)
    parser.add_argument("--position-blind", action="store_true")
    parser.add_argument("--lexrank", action="store_true", help="Also run LexRank, which is slow on long documents.")
    parser.add_argument("--bertscore", type=int, metavar="N", help="BERTScore of the first model on N documents.")
    args = parser.parse_args()
    documents = load(args)[args.skip :]

    length = {"sentences": args.sentences, "words": args.words}
    systems = {"lead": [first(d, range(len(d.sentences)), **length) for d in documents]}
    if args.lexrank:
        systems["lexrank"] = [first(d, lexrank_order(d.sentences), **length) for d in documents]
    for model in args.models:
        summarizer = Summarizer.load(model)
        systems[model] = [
            summarizer(d.sentences, position_blind=args.position_blind, **length).sentences for d in documents
        ]

    print(f"{len(documents)} documents: ROUGE-1, ROUGE-2, ROUGE-L, words")
    table = {name: scores(documents, summaries) for name, summaries in systems.items()}
    for name, summaries in systems.items():
        words = np.mean([len(" ".join(summary).split()) for summary in summaries])
        print(f"{name:10} {gains(table[name], table['lead'])}  {words:.0f}", flush=True)
    if args.bertscore:
        scorer, some = BertScore(DEFAULT, "auto"), slice(args.bertscore)
        texts = [" ".join(summary) for name in ("lead", args.models[0]) for summary in systems[name][some]]
        references = [" ".join(d.reference or ()) for d in documents[some]]
        lead, ours = np.reshape(scorer(texts, references * 2), (2, -1, 1))
        print(f"BERTScore F1 on {len(lead)} documents: lead {lead.mean():.2f}, {args.models[0]} {gains(ours, lead)}")


if __name__ == "__main__":
    main()
