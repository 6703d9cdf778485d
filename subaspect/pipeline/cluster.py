"""Joining or starting Ray, and finding room for a stage's workers."""

import logging
import os
from dataclasses import dataclass

from subaspect.errors import SubaspectError
from subaspect.pipeline.settings import ResourceSettings, Workers

log = logging.getLogger("subaspect")


@dataclass(frozen=True)
class Placement:
    """A stage's `Workers`, settled against the cluster as it is."""

    device: str
    cpus: float
    gpus: float
    least: int
    now: int
    most: int

    @property
    def threads(self) -> int:
        return max(1, int(self.cpus))


def connect(settings: ResourceSettings) -> None:
    """Join the running cluster if there is one, or else start Ray on this machine."""
    quiet = settings.ray_logs == "quiet"
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    import ray
    import ray.data

    if not ray.is_initialized():
        level = logging.ERROR if quiet else logging.INFO
        try:
            ray.init(include_dashboard=False, log_to_driver=not quiet, logging_level=level)
        except ConnectionError as error:
            raise SubaspectError(f"Cannot join the Ray cluster. RAY_ADDRESS=local starts a new one. {error}") from error
    if quiet:
        for name in ("ray.data", "ray.train"):
            logging.getLogger(name).setLevel(logging.CRITICAL)


def place(stage: str, workers: Workers, items: int, wait: float) -> Placement:
    """Choose the device and the number of workers, waiting for the cluster to grow where it is too small."""
    import ray

    device = workers.device
    if device == "auto":
        device = "cuda" if ray.cluster_resources().get("GPU") else "cpu"
        log.info("%s: device auto chose %s", stage, device)
    gpus = workers.gpus if device == "cuda" else 0
    most = min(workers.max_workers or items, items)
    least = min(workers.min_workers, most)
    if _room(workers.cpus, gpus) < least:
        wanted = f"{least} worker(s) with {workers.cpus:g} CPU" + (f" and {gpus:g} GPU" if gpus else "")
        log.info("%s: waiting up to %g s for %s", stage, wait, wanted)
        # A pending placement group is what makes the autoscaler add nodes.
        group = ray.util.placement_group([{"CPU": workers.cpus, "GPU": gpus}] * least)
        try:
            if not group.wait(wait):
                raise SubaspectError(
                    f"{stage} needs {wanted}, which the cluster did not have within {wait:g} s. "
                    "Add nodes, ask for less under `resources`, or raise resources.wait."
                )
        finally:
            ray.util.remove_placement_group(group)
    return Placement(device, workers.cpus, gpus, least, max(least, min(most, _room(workers.cpus, gpus))), most)


def _room(cpus: float, gpus: float) -> int:
    """How many such workers the cluster's nodes could hold if they were idle."""
    import ray

    needs = {name: amount for name, amount in {"CPU": cpus, "GPU": gpus}.items() if amount}
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    return sum(min(int(node.get(name, 0) / amount) for name, amount in needs.items()) for node in nodes)
