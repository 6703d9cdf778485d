"""Between sentences and BPE pieces.

The network reads lower-cased words and marks, each on its own, so raw and tokenized text look the same to it.
`spelling` puts the case and spacing back. Pieces are made of bytes: no character is unknown.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

WORD = re.compile(r"\w+|\S")

# These lie outside the tokenizer, so that no text can spell one.
PAD, BREAK, END = range(3)
RESERVED = 3


def words(sentence: str) -> list[str]:
    return [word.lower() for word in WORD.findall(sentence)]


class Pieces:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer

    @classmethod
    def learn(cls, sentences: Iterable[str], size: int) -> "Pieces":
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.ByteLevel(add_prefix_space=True, use_regex=False)]
        )
        tokenizer.decoder = decoders.ByteLevel()
        trainer = trainers.BpeTrainer(
            vocab_size=size, initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), show_progress=False
        )
        tokenizer.train_from_iterator((" ".join(words(sentence)) for sentence in sentences), trainer)
        return cls(tokenizer)

    @classmethod
    def from_json(cls, text: str) -> "Pieces":
        return cls(Tokenizer.from_str(text))

    def to_json(self) -> str:
        return self._tokenizer.to_str()

    def __len__(self) -> int:
        return RESERVED + self._tokenizer.get_vocab_size()

    def encode(self, sentences: Sequence[str]) -> list[int]:
        """Each sentence's pieces and a BREAK, then END."""
        pieces = []
        for sentence in sentences:
            pieces += [RESERVED + piece for piece in self._tokenizer.encode(" ".join(words(sentence))).ids]
            pieces.append(BREAK)
        return [*pieces, END]

    def decode(self, pieces: Sequence[int]) -> list[list[str]]:
        """The words of each sentence that has any."""
        runs = (run for is_text, run in groupby(pieces, lambda piece: piece >= RESERVED) if is_text)
        sentences = (self._tokenizer.decode([piece - RESERVED for piece in run]).split() for run in runs)
        return [sentence for sentence in sentences if sentence]
