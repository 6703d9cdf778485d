"""Joining or starting Ray, and finding room for a stage's workers."""

import logging
import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

from subaspect.errors import SubaspectError
from subaspect.pipeline.settings import ResourceSettings, Workers
from subaspect.storage import Location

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
    avoided: Collection[str] = ()
    """The ids of the GPU nodes, for CPU work that is to keep off them."""

    @property
    def nodes(self) -> dict[str, str] | None:
        """Ray's label selector for the nodes that may be used."""
        return {"ray.io/node-id": f"!in({','.join(self.avoided)})"} if self.avoided else None

    def room(self) -> int:
        """How many such workers those nodes could hold now, if they were idle."""
        needs = {name: amount for name, amount in {"CPU": self.cpus, "GPU": self.gpus}.items() if amount}
        return sum(
            min(int(node["Resources"].get(name, 0) / amount) for name, amount in needs.items())
            for node in _nodes()
            if node["NodeID"] not in self.avoided
        )

    @property
    def threads(self) -> int:
        return max(1, int(self.cpus))

    def map_blocks(self, dataset: Any, actor: type, arguments: tuple[Any, ...], in_flight: int = 2) -> Any:
        """Map a Ray dataset's blocks on a pool of such workers, without Ray's own progress bars."""
        import ray.data

        dataset.context.enable_progress_bars = False
        dataset.context.print_on_execution_start = False
        # The pool grows when its actors hold so many blocks on average. Ray's own figure presumes two in flight.
        dataset.context.autoscaling_config.actor_pool_util_upscaling_threshold = 0.875 * in_flight
        return dataset.map_batches(
            actor,
            fn_constructor_args=arguments,
            batch_size=1,  # A block is one row. Ray wants a size wherever a GPU is asked for.
            compute=ray.data.ActorPoolStrategy(
                min_size=self.least, initial_size=self.now, max_size=self.most, max_tasks_in_flight_per_actor=in_flight
            ),
            num_cpus=self.cpus,
            num_gpus=self.gpus,
            label_selector=self.nodes,
        )


def is_submitted() -> bool:
    """Whether this process was started by `ray job submit`."""
    return "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ


def check_lasting(output: Location) -> None:
    """Refuse an output in Ray's copy of a job's working directory, which is deleted after the job."""
    if is_submitted() and "/working_dir_files/" in output.uri:
        raise SubaspectError(f"{output} is in Ray's temporary copy of the job. Give --out an absolute path or a URI.")


def connect(settings: ResourceSettings) -> None:
    """Join the running cluster if there is one, or else start Ray on this machine."""
    quiet = settings.ray_logs == "quiet"
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    if quiet:
        os.environ.setdefault("RAY_BACKEND_LOG_LEVEL", "fatal")
    import ray
    import ray.data

    if not ray.is_initialized():
        level = logging.ERROR if quiet else logging.INFO
        try:
            ray.init(include_dashboard=False, log_to_driver=not quiet, logging_level=level)
        except ConnectionError as error:
            raise SubaspectError(f"Cannot join the Ray cluster. RAY_ADDRESS=local starts a new one. {error}") from error
    if quiet:
        for name in ("ray.data", "ray.train", "ray.tune"):
            logging.getLogger(name).setLevel(logging.CRITICAL)


def disconnect() -> None:
    """Leave the cluster, which ends it if this process started it."""
    import ray

    ray.shutdown()


def place(stage: str, workers: Workers, items: int, settings: ResourceSettings) -> Placement:
    """Choose the device and the number of workers, waiting for the cluster to grow where it is too small."""
    import ray

    device = workers.device
    if device == "auto":
        device = "cuda" if ray.cluster_resources().get("GPU") else "cpu"
        log.info("%s: device auto chose %s", stage, device)
    gpus = workers.gpus if device == "cuda" else 0
    most = max(workers.min_workers, workers.max_workers or items)
    least = workers.min_workers
    placement = fit(stage, Placement(device, workers.cpus, gpus, least, least, most), items, settings)
    return replace(placement, device="cpu") if gpus and not _has_cuda(stage, workers, settings.wait) else placement


def fit(stage: str, placement: Placement, items: int, settings: ResourceSettings) -> Placement:
    """Such workers, for so many items, on the nodes that the cluster has now."""
    avoided = [] if placement.gpus else [node["NodeID"] for node in _nodes() if node["Resources"].get("GPU")]
    least, most = min(placement.least, items), min(placement.most, items)
    placement = replace(placement, least=least, most=most, avoided=avoided)
    if settings.borrow_gpu_nodes and placement.room() < least:
        placement = replace(placement, avoided=())
    if placement.room() < least:
        _wait_for(stage, placement, settings.wait)
    return replace(placement, now=max(least, min(most, placement.room())))


def _wait_for(stage: str, placement: Placement, wait: float) -> None:
    import ray

    count, cpus, gpus, nodes = placement.least, placement.cpus, placement.gpus, placement.nodes
    wanted = f"{count} worker(s) with {cpus:g} CPU" + (f" and {gpus:g} GPU" if gpus else "")
    wanted += " on nodes without a GPU" if nodes else ""
    log.info("%s: waiting up to %g s for %s", stage, wait, wanted)
    # A pending placement group is what makes the autoscaler add nodes.
    bundles = [{"CPU": cpus, "GPU": gpus}] * count
    group = ray.util.placement_group(bundles, bundle_label_selector=nodes and [nodes] * count)
    try:
        if not group.wait(wait):
            raise SubaspectError(
                f"{stage} needs {wanted}, which the cluster did not have within {wait:g} s. "
                "Add nodes, ask for less under `resources`, or raise resources.wait."
            )
    finally:
        ray.util.remove_placement_group(group)


def _has_cuda(stage: str, workers: Workers, wait: float) -> bool:
    """Whether torch can use the cluster's GPUs. It cannot if it was built for CPUs, or the GPUs are only logical."""
    import ray

    def probe() -> bool:
        import torch

        return torch.cuda.is_available()

    try:
        if ray.get(ray.remote(probe).options(num_cpus=0, num_gpus=workers.gpus).remote(), timeout=wait):
            return True
    except ray.exceptions.GetTimeoutError:
        raise SubaspectError(f"{stage} needs a GPU, and none came free within {wait:g} s (resources.wait).") from None
    real = any(name.startswith("accelerator_type:") for name in ray.cluster_resources())
    if real and workers.device == "cuda":
        raise SubaspectError(f"{stage}: torch cannot use the cluster's GPUs. Install a CUDA build of it on every node.")
    log.warning("%s: torch sees no GPU on the GPU nodes, so it runs on their CPUs", stage)
    return False


def _nodes() -> list[dict[str, Any]]:
    import ray

    return [node for node in ray.nodes() if node["Alive"]]
