"""BERTScore, through the `bert-score` package."""

from collections.abc import Sequence
from importlib.metadata import version

from subaspect.errors import SubaspectError

DEFAULT = "google-bert/bert-base-uncased"


def model_and_layer(name: str) -> tuple[str, int]:
    """Read MODEL or MODEL:LAYER. Without a layer, it is the one that `bert-score` has tuned for that model."""
    model, _, layer = name.rpartition(":")
    if model and layer.isdecimal():
        return model, int(layer)
    from bert_score.utils import model2layers

    # The table has the hub's old names, from before every model had an owner.
    if known := model2layers.get(name) or model2layers.get(name.rpartition("/")[2]):
        return name, known
    raise SubaspectError(f"bert-score has no tuned layer for {name}. Name one after a colon, as in {name}:9.")


def signature(name: str) -> str:
    model, layer = model_and_layer(name)
    return f"bertscore:{version('bert-score')},{model},L{layer},f1,no-idf,no-rescale"


class BertScore:
    def __init__(self, name: str, device: str) -> None:
        import bert_score
        import transformers

        from subaspect.devices import resolve

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        model, layer = model_and_layer(name)
        device = resolve(device)
        try:
            self._scorer = bert_score.BERTScorer(model, layer, device=device, use_fast_tokenizer=True)
        except (OSError, ValueError, AssertionError) as error:
            raise SubaspectError(f"{model} could not be loaded for BERTScore: {error}") from error

    def __call__(self, summaries: Sequence[str], references: Sequence[str]) -> list[float]:
        """F1 from 0 to 100. An empty summary, on which `bert-score` crashes, scores 0."""
        filled = [index for index, summary in enumerate(summaries) if summary.strip()]
        scores = [0.0] * len(summaries)
        if filled:
            _, _, f1 = self._scorer.score([summaries[i] for i in filled], [references[i] for i in filled])
            for index, score in zip(filled, f1.tolist(), strict=True):
                scores[index] = 100 * score
        return scores
