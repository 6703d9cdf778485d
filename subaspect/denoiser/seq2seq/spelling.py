"""Gives the network's lower-cased words the case and spacing that they had in its input."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from subaspect.denoiser.seq2seq.pieces import WORD, words

_CLOSING = frozenset(".,;:!?")


def respell(output: list[list[str]], source: Sequence[str]) -> list[str]:
    """Write out each sentence's words. A sentence that was copied whole comes back exactly as it was given."""
    whole = {tuple(words(sentence)): sentence for sentence in reversed(source)}
    return [whole.get(tuple(sentence)) or _Speller(source).write(sentence) for sentence in output]


class _Speller:
    def __init__(self, source: Sequence[str]) -> None:
        self.text = " ".join(source)
        self.spans = [match.span() for match in WORD.finditer(self.text)]
        self.words = words(self.text)
        self.capitals = any(sentence[:1].isupper() for sentence in source)
        self.tokenized = any(f" {mark} " in f"{self.text} " for mark in _CLOSING)

    def write(self, sentence: list[str]) -> str:
        text = ""
        for phrase in self._phrases(sentence):
            attached = phrase[0] in _CLOSING and not self.tokenized
            text += phrase if attached or not text else f" {phrase}"
        return text[0].upper() + text[1:] if self.capitals and text.split()[0].islower() else text

    def _phrases(self, sentence: list[str]) -> list[str]:
        """The longest run of words that the source also has, as the source has it; then the same on either side."""
        matcher = SequenceMatcher(None, sentence, self.words, autojunk=False)
        phrases: dict[int, str] = {}
        gaps = [(0, len(sentence))]
        while gaps:
            low, high = gaps.pop()
            at, place, size = matcher.find_longest_match(low, high)
            if size:
                phrases[at] = self.text[self.spans[place][0] : self.spans[place + size - 1][1]]
                gaps += [(low, at), (at + size, high)]
            else:
                phrases |= {i: sentence[i] for i in range(low, high)}
        return [phrases[at] for at in sorted(phrases)]
