"""Choose another encoder's layer and threshold: the layer that agrees best with BERT, the threshold that drops as much.

subaspect label CNNDM/train --preset paper --limit 256 --out bert.jsonl
python benchmarks/calibrate.py bert.jsonl sentence-transformers/all-MiniLM-L6-v2
"""

import argparse
import json
from pathlib import Path

import numpy as np

from subaspect.encoder.encoder import Encoder
from subaspect.encoder.settings import EncoderSettings
from subaspect.labels.document import DROPPED


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labels", type=Path, help="BERT's labels of training documents.")
    parser.add_argument("model")
    parser.add_argument("--layers", type=int, nargs="+", help="By default all.")
    args = parser.parse_args()
    rows = [json.loads(line) for line in args.labels.read_bytes().splitlines()]
    picks = np.concatenate([row["matches"] for row in rows])
    kept = picks != DROPPED
    print(f"{len(picks)} reference sentences, of which BERT drops {1 - kept.mean():.1%}")

    encoder = Encoder(EncoderSettings(model=args.model, layer=1), "auto")
    for layer in args.layers or range(1, encoder.model.config.num_hidden_layers + 1):
        encoder.settings = EncoderSettings(model=args.model, layer=layer)
        encoded = encoder.encode([row["sentences"] for row in rows], [row["reference"] for row in rows])
        same = np.concatenate([one.recall.argmax(axis=1) for one in encoded]) == picks
        threshold = np.quantile(np.concatenate([one.recall.max(axis=1) for one in encoded]), 1 - kept.mean())
        print(f"layer {layer}: agrees on {same[kept].mean():.1%}, threshold {threshold:.3f}", flush=True)


if __name__ == "__main__":
    main()
