"""Scoring a large set on a Ray Data actor pool. Rows travel through the object store, so no folder need be shared."""

import pickle
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa

from subaspect.errors import SubaspectError
from subaspect.metrics.join import Item
from subaspect.metrics.scorer import Options, Scorer
from subaspect.metrics.table import Tally
from subaspect.pipeline import cluster
from subaspect.pipeline.settings import ResourceSettings, Workers
from subaspect.pipeline.watchdog import while_there_is_room


class _Actor:
    def __init__(self, options: Options, device: str) -> None:
        self.options, self.device = options, device
        self.scorer: Scorer | None = None

    def __call__(self, block: dict[str, Any]) -> dict[str, list[bytes]]:
        """An error goes back as data, or Ray would bury its message."""
        try:
            self.scorer = self.scorer or Scorer(self.options, self.device)
            results: list[Any] = [self.scorer(pickle.loads(items)) for items in block["items"]]
        except SubaspectError as error:
            results = [error]
        return {"result": [pickle.dumps(result) for result in results]}


def tallies(
    batches: Iterable[list[Item]], options: Options, workers: Workers, resources: ResourceSettings
) -> Iterator[Tally]:
    """A tally for each batch, in any order."""
    cluster.connect(resources)
    import ray.data

    blocks = [ray.put(pa.table({"items": [pickle.dumps(batch)]})) for batch in batches]
    placement = cluster.place("score", workers, len(blocks), resources)
    scored = placement.map_blocks(ray.data.from_arrow_refs(blocks), _Actor, (options, placement.device))
    with while_there_is_room("score", placement, resources.wait):
        for row in scored.iter_rows():
            if isinstance(result := pickle.loads(row["result"]), SubaspectError):
                raise result
            yield result
