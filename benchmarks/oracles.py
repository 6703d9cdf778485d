"""The labels' figures in fp32 and at the default precision, and how often the two pick the same sentence.

python benchmarks/oracles.py CNNDM/test --rows 250
"""

import argparse
from statistics import mean

import numpy as np
from corpora import add_corpus, load

from subaspect.config import Settings
from subaspect.corpus.document import Document
from subaspect.encoder.encoder import Encoded, Encoder
from subaspect.labels.document import DROPPED, label
from subaspect.labels.oracle import rouge_oracle
from subaspect.metrics.rouge import rouge


def score(documents: list[Document], chosen: list[list[int]]) -> str:
    summaries = ([d.sentences[index] for index in indices] for d, indices in zip(documents, chosen, strict=True))
    scores = [rouge(summary, d.reference or ()) for summary, d in zip(summaries, documents, strict=True)]
    return "{:.2f} / {:.2f}".format(*np.mean(scores, axis=0))


def report(documents: list[Document], encoded: dict[str, list[Encoded]], threshold: float) -> None:
    print("Lead-3:", score(documents, [list(range(len(d.sentences)))[:3] for d in documents]))
    print("ROUGE oracle:", score(documents, [rouge_oracle(d.sentences, d.reference or ()) for d in documents]))
    for precision, results in encoded.items():
        rows = [label(e.vectors, e.recall.argmax(axis=1), e.recall.max(axis=1), threshold, 3) for e in results]
        print(f"{precision}:\n  BERTScore oracle:", score(documents, [row["oracle"] for row in rows]))
        print(f"  reference sentences dropped: {mean(m == DROPPED for row in rows for m in row['matches']):.1%}")
        print(f"  oracles under 3 sentences: {mean(len(row['oracle']) < 3 for row in rows):.1%}")
        print(f"  unmapped: {mean(row['code'] == '000' for row in rows):.1%}")
        print(f"  hull vertices: {mean(len(row['diversity']) for row in rows):.2f}")
    exact, fast = (np.concatenate([e.recall.argmax(axis=1) for e in results]) for results in encoded.values())
    print(f"Same source sentence: {np.mean(exact == fast):.1%} of {len(exact)} reference sentences")
    exact, fast = (np.concatenate([e.vectors for e in results]) for results in encoded.values())
    cosines = (exact * fast).sum(axis=1) / np.linalg.norm(exact, axis=1) / np.linalg.norm(fast, axis=1)
    print(f"Cosine of sentence vectors: mean {cosines.mean():.4f}, worst {cosines.min():.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_corpus(parser, rows=250)
    parser.add_argument("--preset", default="paper")
    parser.add_argument("--device", default="auto")
    args = parser.parse_args()
    documents, settings, encoded = load(args), Settings.load(args.preset).encoder, {}
    for precision in ("fp32", "auto"):
        encoder = Encoder(settings.model_copy(update={"precision": precision}), args.device)
        encoded[encoder.precision] = encoder.encode(
            [d.sentences for d in documents], [d.reference or () for d in documents]
        )
    report(documents, encoded, settings.threshold)


if __name__ == "__main__":
    main()
