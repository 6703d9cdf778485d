"""Rewords the sentences that extra noise inserts, so that they read like a summary's."""

from collections.abc import Iterator

import torch

from subaspect.denoiser.noise import Paraphrase
from subaspect.denoiser.seq2seq.model import Seq2Seq
from subaspect.denoiser.seq2seq.search import SLACK
from subaspect.denoiser.seq2seq.settings import Seq2SeqSettings
from subaspect.denoiser.seq2seq.task import Seq2SeqTask
from subaspect.errors import SubaspectError
from subaspect.modelfile import ModelFile
from subaspect.training.task import Row

BATCH = 32
MAX_TOKENS = 512


class ParaphraserTask(Seq2SeqTask):
    """The denoiser's network, trained to turn an oracle sentence into the reference sentence that it matches."""

    def __init__(self, settings: Seq2SeqSettings) -> None:
        super().__init__(settings.model_copy(update={"joined": 0.0}))  # It is only ever given one sentence.

    def pairs(self, row: Row) -> Iterator[tuple[list[str], list[str]]]:
        for match, sentence in zip(row["matches"], row["reference"], strict=True):
            if match >= 0:
                yield [row["sentences"][match]], [sentence]


def load_paraphraser(source: ModelFile | str, device: str = "cpu") -> Paraphrase:
    """The function that `add_noise` takes, from a trained model or a Hugging Face model's name or folder."""
    if isinstance(source, str):
        return _Pretrained(source, device)
    model = Seq2Seq(source, device)
    return lambda sentences: [" ".join(output) for output in model.rewrite([[sentence] for sentence in sentences])]


class _Pretrained:
    """A Hugging Face sequence-to-sequence model. It never samples, so the noise depends on the seed alone."""

    def __init__(self, name: str, device: str) -> None:
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

        try:
            self.model = AutoModelForSeq2SeqLM.from_pretrained(name).to(device)
            self.tokenizer = AutoTokenizer.from_pretrained(name, split_special_tokens=True)
        except (OSError, ValueError) as error:
            raise SubaspectError(
                f"The paraphraser '{name}' could not be loaded. Give none, trained, or the name or folder of a "
                f"Hugging Face sequence-to-sequence model. The cause: {str(error).splitlines()[0]}"
            ) from error
        # T5 is told its task by a prefix, and translates without one.
        tasks = getattr(self.model.config, "task_specific_params", None) or {}
        self.prefix = tasks.get("summarization", {}).get("prefix", "")

    @torch.inference_mode()
    def __call__(self, sentences: list[str]) -> list[str]:
        """A sentence that is too long for the model stays as it is."""
        encoded = [self.tokenizer(self.prefix + sentence, verbose=False).input_ids for sentence in sentences]
        limit = min(MAX_TOKENS, self.tokenizer.model_max_length)
        order = sorted((i for i, ids in enumerate(encoded) if len(ids) <= limit), key=lambda i: len(encoded[i]))
        reworded = list(sentences)
        for first in range(0, len(order), BATCH):
            batch = order[first : first + BATCH]
            inputs = self.tokenizer.pad({"input_ids": [encoded[i] for i in batch]}, return_tensors="pt")
            outputs = self.model.generate(
                **inputs.to(self.model.device),
                do_sample=False,
                min_length=0,
                max_length=min(limit, len(encoded[batch[-1]]) + SLACK),
            )
            for i, output in zip(batch, outputs, strict=True):
                # Cut to its own limit, or a sentence's paraphrase would depend on the rest of its batch.
                reworded[i] = self.tokenizer.decode(output[: len(encoded[i]) + SLACK], skip_special_tokens=True)
        return reworded
