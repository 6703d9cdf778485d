"""Whether one sentence says again what another says, or only sounds like it."""

from subaspect.denoiser import grammar as g
from subaspect.denoiser.tokens import is_word, stem, stems

_NEGATING = ("un", "in", "im", "il", "ir", "dis", "non")


class Statement:
    """The parts of a sentence that can set it apart from one with nearly the same words."""

    def __init__(self, tokens: list[str]) -> None:
        words = list(filter(is_word, tokens))
        self.words, self.distinct = set(words), set(stems(words))
        *parts, last = g.segments(tokens)
        attributed = parts and len(last) < 8 and not g.SPEECH.isdisjoint(last)
        self.claim = stems(tokens[: -len(last)] if attributed else tokens)
        """Its stems, less a trailing attribution: a second source does not make a second fact."""
        self.content = _content(words)
        self.negated = not g.NEGATIONS.isdisjoint(words)
        self.numbers = {stem(word) for word in words if g.is_number(word)}
        verb = next((i for i, word in enumerate(words) if g.is_verb(word)), 0)
        self.subject = _content(words[:verb])
        self.verb, self.described = words[verb], words[0] == "the"

    def repeats(self, other: "Statement") -> bool:
        """Whether nothing sets this apart from `other`, which has most of its words."""
        if self.negated != other.negated or not self.numbers <= other.distinct:
            return False
        return not (self._opposes(other) or other._opposes(self) or self._is_parallel(other))

    def _opposes(self, other: "Statement") -> bool:
        """Has "unsafe" for the other's "safe"."""
        own = self.words - other.words - g.FUNCTION_WORDS
        return any(word.removeprefix(prefix) in other.words for word in own for prefix in _NEGATING)

    def _is_parallel(self, other: "Statement") -> bool:
        """Says the same of another subject, or is the same but for a word or two put in another's place."""
        # Beside a name, "the Brazilian" is most likely the same person.
        comparable = self.verb == other.verb and self.described == other.described
        if comparable and self.subject - other.subject and other.subject - self.subject:
            return True
        if len(self.claim) != len(other.claim):
            return False
        swaps = [(mine, theirs) for mine, theirs in zip(self.claim, other.claim, strict=True) if mine != theirs]
        return len(swaps) <= 2 and any(mine in self.content and theirs in other.content for mine, theirs in swaps)


def _content(words: list[str]) -> set[str]:
    return {
        stem(word) for word in words if word not in g.FUNCTION_WORDS and word not in g.SUBJECTS and word not in g.SPEECH
    }
