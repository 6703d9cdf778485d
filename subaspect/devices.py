"""Choosing between a CPU and CUDA."""

from typing import Literal

from subaspect.errors import SubaspectError

Device = Literal["auto", "cpu", "cuda"]


def resolve(device: str) -> str:
    """The torch device that `device` means on this machine."""
    import torch

    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if device not in ("cpu", "cuda"):
        raise SubaspectError(f"The device must be auto, cpu or cuda, not '{device}'.")
    if device == "cuda" and not torch.cuda.is_available():
        raise SubaspectError(
            "The device is cuda, but torch sees no GPU here. Install a CUDA build of torch, or use cpu."
        )
    return device
