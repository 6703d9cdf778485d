"""What each stage may use. These settings change no result, so they are in no cache key."""

from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from subaspect.devices import Device
from subaspect.section import Section


class Workers(Section):
    min_workers: PositiveInt = Field(1, description="The stage waits for this many.")
    max_workers: PositiveInt | None = Field(
        None, description="Empty for as many as the cluster can hold. Never below `min_workers`."
    )
    cpus: PositiveFloat = Field(1, description="CPUs, and threads, for each worker.")
    device: Device = Field("auto", description="`cuda` waits for a GPU node; `auto` takes a GPU if one is there.")
    gpus: float = Field(1, gt=0, le=1, description="The share of a GPU for each worker, on CUDA.")


class ResourceSettings(Section):
    read: Workers = Workers(device="cpu")
    encode: Workers = Workers()
    label: Workers = Workers(device="cpu")
    relabel: Workers = Workers(device="cpu")
    selector: Workers = Workers(max_workers=1)
    paraphraser: Workers = Workers(max_workers=1)
    noise: Workers = Workers(device="cpu")
    denoiser: Workers = Workers(max_workers=1)
    summarize: Workers = Workers()
    refine: Workers = Workers()
    score: Workers = Workers(device="cpu")
    trial: Workers = Workers()
    borrow_gpu_nodes: bool = Field(
        True, description="Put a CPU stage on GPU nodes when the others have no room. Otherwise it waits for one."
    )
    wait: PositiveFloat = Field(900, description="Seconds to wait for workers that the cluster lacks, or for storage.")
    ray_logs: Literal["quiet", "shown"] = Field("quiet", description="Whether Ray's own logs reach the terminal.")
