"""The tuned encoder against what a researcher would write, on the same cores and documents. It does not use Ray.

python benchmarks/encoder.py CORPUS --rows 32
python benchmarks/encoder.py --random-weights --device cuda --repeat 100    # needs no download and no data
"""

import argparse
import string
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import bert_score
import torch
import transformers
from corpora import add_corpus, load

from subaspect.corpus.document import Document
from subaspect.encoder.encoder import Encoder
from subaspect.encoder.settings import EncoderSettings

LAYER = 9


def random_bert(documents: list[Document], folder: str) -> str:
    """BERT-base's shape, with a piece for each of the documents' words."""
    text = " ".join(sentence for d in documents for sentence in [*d.sentences, *(d.reference or ())]).lower()
    words = sorted(set(text.translate(str.maketrans(string.punctuation, " " * len(string.punctuation))).split()))
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *words]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary, model_max_length=512).save_pretrained(folder)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(pieces))).save_pretrained(folder)
    return folder


def baseline(model: str, device: str) -> Callable[[list[Document]], object]:
    """`bert-score` over all source × reference pairs, then a length-sorted `transformers` pass for the vectors."""
    scorer = bert_score.BERTScorer(model_type=model, num_layers=LAYER, device=device)
    tokenizer = transformers.AutoTokenizer.from_pretrained(model)
    network = transformers.AutoModel.from_pretrained(model).to(device).eval()

    @torch.inference_mode()
    def run(documents: list[Document]) -> object:
        pairs = [(source, target) for d in documents for target in d.reference or () for source in d.sentences]
        recall = scorer.score([source for source, _ in pairs], [target for _, target in pairs])[1]
        sentences = [sentence for document in documents for sentence in document.sentences]
        sentences.sort(key=lambda sentence: len(tokenizer.tokenize(sentence)))
        vectors = []
        for start in range(0, len(sentences), 32):
            batch = tokenizer(sentences[start : start + 32], padding=True, truncation=True, return_tensors="pt")
            mask = batch.to(device)["attention_mask"][..., None]
            vectors.append(((network(**batch).last_hidden_state * mask).sum(1) / mask.sum(1)).cpu())
        return recall, vectors

    return run


def processor(device: str) -> str:
    if device == "cuda":
        return torch.cuda.get_device_name()
    info = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    name = next((line.split(": ")[1] for line in info.splitlines() if line.startswith("model name")), "CPU")
    return f"{name}, {torch.backends.cpu.get_cpu_capability()}, {'with' if 'vnni' in info else 'no'} VNNI"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    add_corpus(parser, rows=32)
    parser.add_argument("--model", default="google-bert/bert-base-uncased")
    parser.add_argument("--random-weights", action="store_true")
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    parser.add_argument("--repeat", type=int, default=1, help="Make so many variants of each document.")
    args = parser.parse_args()
    torch.set_num_threads(args.threads)

    documents = load(args)
    # bert-score encodes equal sentences once, so the copies must differ.
    documents += [
        Document(d.id, [f"{copy} {s}" for s in d.sentences], [], [f"{copy} {s}" for s in d.reference or ()])
        for copy in range(1, args.repeat)
        for d in documents
    ]
    with tempfile.TemporaryDirectory() as folder:
        model = random_bert(documents, folder) if args.random_weights else args.model
        encoder = Encoder(EncoderSettings(model=model, layer=LAYER), args.device)
        systems = {
            "bert-score + transformers": baseline(model, args.device),
            f"subaspect, {encoder.precision}": lambda some: encoder.encode(
                [d.sentences for d in some], [d.reference or () for d in some]
            ),
        }
    print(f"{len(documents)} documents; {processor(args.device)}; {args.threads} thread(s)")
    rates = []
    for name, run in systems.items():
        run([Document("", ["Warming up."], [], ["Warm."])])
        wall, cpu = time.perf_counter(), time.process_time()
        run(documents)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        rates.append(len(documents) / wall)
        print(f"{name:28}{rates[-1]:9.3f} documents/s  ({cpu:.1f} s of CPU)  {rates[-1] / rates[0]:.2f}×", flush=True)


if __name__ == "__main__":
    main()
