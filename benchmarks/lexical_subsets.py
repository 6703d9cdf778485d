"""How far the shipped selectors' lexical subsets agree with those from BERT's sentence vectors.

python benchmarks/lexical_subsets.py CNNDM/validation --rows 500
"""

import argparse
from collections.abc import Sequence

import numpy as np
from corpora import add_corpus, load

from subaspect.config import Settings
from subaspect.encoder.encoder import Encoder
from subaspect.labels import subsets
from subaspect.modelfile import ModelFile, locate
from subaspect.selector.selector import Selector


def report(documents: Sequence[Sequence[str]], vectors: Sequence[np.ndarray]) -> None:
    berts = [(set(subsets.importance(rows, 3)), set(subsets.diversity(rows))) for rows in vectors]
    print(f"{len(documents)} documents: the share of a subset's sentences that are in BERT's too")
    chance = [[len(subset) / len(d) for subset in bert] for d, bert in zip(documents, berts, strict=True)]
    print("by chance  importance {:.0%}, diversity {:.0%}".format(*np.mean(chance, axis=0)))
    for model in ("news", "news-fast"):
        selector = Selector(ModelFile.load(locate(model, "selector")))
        shared = [
            [
                len(theirs & set(ours)) / len(ours)
                for ours, theirs in zip(selector.read(d).subsets(3), bert, strict=False)
            ]
            for d, bert in zip(documents, berts, strict=True)
        ]
        print("{:10} importance {:.0%}, diversity {:.0%}".format(model, *np.mean(shared, axis=0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_corpus(parser, rows=500)
    documents = [document.sentences for document in load(parser.parse_args())]
    report(documents, Encoder(Settings.load("paper").encoder, "auto").vectors(documents))


if __name__ == "__main__":
    main()
