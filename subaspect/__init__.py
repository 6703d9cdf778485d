"""Summaries that you can steer by importance, diversity and position.

The names in `__all__` are the public interface. Everything else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subaspect.denoiser.edits import Edit, Refined
    from subaspect.errors import SubaspectError
    from subaspect.metrics.evaluate import evaluate
    from subaspect.refiner import Refiner
    from subaspect.summarizer import SummarizeBatch, Summarizer, Summary

__all__ = ["Edit", "Refined", "Refiner", "SubaspectError", "SummarizeBatch", "Summarizer", "Summary", "evaluate"]

_MODULES = {
    "Edit": "denoiser.edits",
    "Refined": "denoiser.edits",
    "Refiner": "refiner",
    "SubaspectError": "errors",
    "SummarizeBatch": "summarizer",
    "Summarizer": "summarizer",
    "Summary": "summarizer",
    "evaluate": "metrics.evaluate",
}


def __getattr__(name: str) -> object:
    """Import a public name on first use, so that `import subaspect` costs nothing."""
    if name not in _MODULES:
        raise AttributeError(f"module 'subaspect' has no attribute {name!r}")
    return getattr(import_module(f"subaspect.{_MODULES[name]}"), name)
