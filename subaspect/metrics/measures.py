"""The statistics of one summary. Keeping them for each document is what makes intervals and paired tests cheap."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from subaspect.labels.codes import ASPECTS, summary_code
from subaspect.metrics.repetition import repeat_rate, repetitions, words_and_marks
from subaspect.metrics.rouge import rouge_scores

ACTIONS = ("unchanged", "modified", "deleted")
TENTHS = tuple(f"tenth_{tenth}" for tenth in range(1, 11))
"""The sentences drawn from each tenth of the document."""


class Measure(NamedTuple):
    label: str
    per: str | None = None
    """A mean over documents, unless this names the count of which the measure is a percentage."""


MEASURES = {
    "rouge1": Measure("ROUGE-1"),
    "rouge2": Measure("ROUGE-2"),
    "rougeL": Measure("ROUGE-L"),
    "rouge2_recall": Measure("ROUGE-2 recall"),
    "bertscore": Measure("BERTScore"),
    "repeat_rate": Measure("Repeat rate"),
    "repetitions": Measure("Repetitions"),
    "sentences": Measure("Sentences"),
    "tokens": Measure("Tokens"),
    "mean_position": Measure("Mean position %"),
    **{aspect: Measure(f"{aspect.capitalize()} %") for aspect in ASPECTS},
    **{key: Measure(f"From {key.replace('_', ' ')} %", per="sentences_chosen") for key in TENTHS},
    **{f"sentences_{action}": Measure(f"Sentences {action} %", per="sentences_given") for action in ACTIONS},
    "summaries_unchanged": Measure("Summaries unchanged %"),
    "summaries_modified": Measure("With a modification %"),
    "summaries_deleted": Measure("With a deletion %"),
}
KEYS = (*MEASURES, "sentences_chosen", "sentences_given")


def measure(
    summary: Sequence[str],
    reference: Sequence[str] | None,
    *,
    indices: Collection[int] | None = None,
    document_length: int | None = None,
    subsets: Sequence[Collection[int]] | None = None,
    edits: Sequence[str] | None = None,
) -> dict[str, float]:
    """Those of `KEYS` that the arguments allow.

    `indices` are the summary's places in a document of `document_length` sentences, `subsets` are in the order of
    `ASPECTS`, and `edits` says which of `ACTIONS` a denoiser took on each sentence that it was given.
    """
    found: dict[str, float] = {
        "repeat_rate": repeat_rate(summary),
        "repetitions": repetitions(summary),
        "sentences": len(summary),
        "tokens": sum(len(words_and_marks(sentence)) for sentence in summary),
    }
    if reference is not None:
        one, two, longest = rouge_scores(summary, reference)
        found |= {"rouge1": one.f1, "rouge2": two.f1, "rougeL": longest.f1, "rouge2_recall": two.recall}
    if indices and document_length:
        tenths = [10 * index // document_length for index in indices]
        found |= {key: tenths.count(tenth) for tenth, key in enumerate(TENTHS)}
        found |= {"mean_position": 100 * sum(indices) / len(indices) / document_length, "sentences_chosen": len(tenths)}
    if indices is not None and subsets is not None:
        found |= {aspect: 100 * int(bit) for aspect, bit in zip(ASPECTS, summary_code(indices, subsets), strict=True)}
    if edits is not None:
        found |= {f"sentences_{action}": edits.count(action) for action in ACTIONS}
        found |= {
            "sentences_given": len(edits),
            "summaries_unchanged": 100 * (edits.count("unchanged") == len(edits)),
            "summaries_modified": 100 * ("modified" in edits),
            "summaries_deleted": 100 * ("deleted" in edits),
        }
    return {key: float(value) for key, value in found.items()}
