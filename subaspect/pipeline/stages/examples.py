"""The documents that the report's viewer shows."""

import time
from collections.abc import Sequence

from subaspect.corpus.document import Document
from subaspect.modelfile import fingerprint
from subaspect.pipeline.shards import Shard
from subaspect.pipeline.store import Store
from subaspect.pipeline.work import Attempts, Work
from subaspect.storage import Location

_DOCUMENTS = 10


class Examples(Work):
    name = "examples"
    version = 2

    def __init__(self, selector: Location, denoiser: Location, sentences: int | None) -> None:
        self.selector, self.denoiser, self.sentences = selector, denoiser, sentences

    def identity(self) -> object:
        return fingerprint(self.selector), fingerprint(self.denoiser), self.sentences

    def do(self, item: Sequence[Shard], key: str, store: Store, attempts: Attempts) -> None:
        from subaspect.refiner import Refiner
        from subaspect.report.viewer import examples
        from subaspect.summarizer import Summarizer

        start = time.monotonic()
        rows = item[0].load()[:_DOCUMENTS]
        documents = [Document(row["id"], row["sentences"], row["offsets"], row["reference"]) for row in rows]
        models = Summarizer.load(self.selector.uri, self.device), Refiner.load(self.denoiser.uri, self.device)
        shown = examples(*models, documents, sentences=self.sentences)
        store.commit(self.name, key, {}, rows=len(shown), examples=shown, seconds=time.monotonic() - start)
