"""How often each code is kept and what it costs in ROUGE, and whether position-blind summaries survive a shuffle.

python benchmarks/steering.py CNNDM/test --model news
"""

import argparse
from itertools import combinations

import numpy as np
from corpora import add_corpus, load
from summaries import gains, scores

from subaspect.hashing import seeded
from subaspect.labels.codes import CODES, summary_code
from subaspect.modelfile import ModelFile, locate
from subaspect.selector.selector import Selector, Subsets


def possible(count: int, subsets: Subsets) -> set[str]:
    """The codes of all triples. Three of the sentences outside every subset stand for the rest, which are alike."""
    inside = sorted(set().union(*subsets))
    outside = [index for index in range(count) if index not in inside]
    return {summary_code(triple, subsets) for triple in combinations(inside + outside[:3], 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_corpus(parser, rows=1000)
    parser.add_argument("--model", default="news")
    args = parser.parse_args()
    documents, selector = load(args), Selector(ModelFile.load(locate(args.model, "selector")))

    summaries: dict[str, list[list[str]]] = {name: [] for name in (*CODES, "blind")}
    kept: dict[str, list[bool]] = {code: [] for code in CODES}
    same = []
    for document in documents:
        sentences = document.sentences
        candidates = selector.read(sentences)
        reachable = possible(len(sentences), candidates.subsets(3))
        for code in CODES:
            choice = candidates.choose(code, sentences=3)
            summaries[code].append([sentences[index] for index in choice.indices])
            if code in reachable:
                kept[code].append(choice.code == code)
        plain, shuffled = (
            [text[index] for index in selector.read(text, position_blind=True).choose().indices]
            for text in (sentences, seeded(document.id).sample(sentences, len(sentences)))
        )
        summaries["blind"].append(plain)
        same.append(set(plain) == set(shuffled))

    lead = scores(documents, [document.sentences[:3] for document in documents])
    print(f"{args.model}, {len(documents)} documents: ROUGE-1, ROUGE-2 and ROUGE-L, with the gain over Lead-3")
    for code in CODES:
        shares = f"possible in {len(kept[code]) / len(documents):.1%}, kept in {np.mean(kept[code]):.2%} of those"
        print(f"{code:5} {gains(scores(documents, summaries[code]), lead)}  {shares}")
    print(
        f"blind {gains(scores(documents, summaries['blind']), lead)}  the same after a shuffle in {np.mean(same):.2%}"
    )


if __name__ == "__main__":
    main()
