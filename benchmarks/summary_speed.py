"""The selectors' speed on one core beside their peers', the time to summarize one file, and growth with length.

OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python benchmarks/summary_speed.py cnn-validation.csv --bert 10

Every system is given the same sentences. Times are CPU time, which other work on the machine disturbs least.
"""

import argparse
import re
import resource
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace

from corpora import add_corpus, load
from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.nlp.stemmers import Stemmer
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words

from subaspect.metrics.bertscore import DEFAULT
from subaspect.selector.lexrank import lexrank
from subaspect.summarizer import Summarizer

System = Callable[[list[str]], object]
_TURN = 20


def seconds(systems: dict[str, System], documents: Sequence[list[str]]) -> dict[str, float]:
    """For one document. The systems take turns, so that a busy spell slows all of them alike."""
    totals = dict.fromkeys(systems, 0.0)
    for system in systems.values():
        system(documents[0][:3])
    for at in range(0, len(documents), _TURN):
        for name, system in systems.items():
            start = time.process_time()
            for document in documents[at : at + _TURN]:
                system(document)
            totals[name] += time.process_time() - start
    return {name: total / len(documents) for name, total in totals.items()}


def compare(systems: dict[str, System], peer: str, documents: Sequence[list[str]]) -> None:
    times = seconds(systems, documents)
    print(f"{len(documents)} documents")
    for name, each in times.items():
        print(f"  {name:22} {1000 * each:7.1f} ms a document, {times[peer] / each:.1f} times {peer}'s speed")


def sumy_lexrank() -> System:
    """With sumy's stemmer and stop words, and a regular expression in place of NLTK's slower word tokenizer."""
    summarizer = LexRankSummarizer(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")
    tokenizer = SimpleNamespace(to_words=re.compile(r"[^\W\d_]+").findall)
    return lambda sentences: summarizer(
        ObjectDocumentModel([Paragraph([Sentence(s, tokenizer) for s in sentences])]), 3
    )


def bert_pass() -> System:
    """The least that a summarizer built on BERT's sentence vectors must do, in batches of like length."""
    import torch
    import transformers

    torch.set_num_threads(1)
    tokenizer = transformers.AutoTokenizer.from_pretrained(DEFAULT)
    model = transformers.AutoModel.from_pretrained(DEFAULT)

    @torch.no_grad()
    def run(sentences: list[str]) -> None:
        ordered = sorted(sentences, key=len)
        for at in range(0, len(ordered), 8):
            model(**tokenizer(ordered[at : at + 8], padding=True, truncation=True, return_tensors="pt"))

    return run


def one_file(text: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        article = Path(folder, "article.txt")
        article.write_text(text, encoding="utf-8")
        command = [Path(sys.executable).with_name("subaspect"), "summarize", article, "--model", "news-fast"]
        runs = []
        for _ in range(3):
            start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run(command, check=True, capture_output=True)
            runs.append((time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used))
    print("One file, start to exit, best of 3: {:.2f} s, of which {:.2f} s of CPU".format(*min(runs)))


def growth(name: str, summarizer: Summarizer, text: str) -> None:
    """From raw text, so splitting counts. Memory is the peak of what Python and NumPy allocate."""
    for size in (size for size in (10_000, 100_000, 1_000_000) if size <= len(text)):
        pieces = [text[at : at + size] for at in range(0, min(len(text), 1_000_000) - size + 1, size)][:10]
        start = time.process_time()
        for piece in pieces:
            summarizer(piece)
        spent = (time.process_time() - start) / len(pieces)
        tracemalloc.start()
        summarizer(pieces[0])
        print(f"{name}, {size:9,} characters: {spent:.3f} s, {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB")
        tracemalloc.stop()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_corpus(parser, rows=400)
    parser.add_argument("--bert", type=int, metavar="N", help="Also time bert-base-uncased on N documents.")
    args = parser.parse_args()
    documents = [document.sentences for document in load(args)]
    ours = {name: Summarizer.load(name) for name in ("news-fast", "news")}

    peers = {"sumy": sumy_lexrank(), "sumy with cached stems": lambda sentences: lexrank(sentences, 3)}
    compare(peers | ours, "sumy", documents)
    one_file(" ".join(documents[0]))
    for name, summarizer in ours.items():
        growth(name, summarizer, "\n\n".join(" ".join(document) for document in documents))
    if args.bert:
        compare({"bert": bert_pass(), "news": ours["news"]}, "bert", documents[: args.bert])


if __name__ == "__main__":
    main()
