"""The default denoiser: it deletes sentences and spans where that raises the expected ROUGE."""

import heapq
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from subaspect.denoiser.edits import Edit
from subaspect.denoiser.expected import ExpectedRouge
from subaspect.denoiser.features import NUMBERS, Article, Words, describe, order
from subaspect.denoiser.grammar import SHORTEST
from subaspect.denoiser.lexicon import Lexicon
from subaspect.denoiser.network import TYPICAL_LENGTH, Operations, forward
from subaspect.denoiser.repeats import Statement
from subaspect.denoiser.settings import Thresholds
from subaspect.denoiser.spans import candidates, first_names
from subaspect.denoiser.stutter import stutters
from subaspect.denoiser.tokens import is_word, stems, tokenize
from subaspect.modelfile import ModelFile


def _mean(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    sizes = np.bincount(groups)
    if len(rows) < 300:  # For a summary of ordinary length, a product of matrices is faster.
        totals = np.eye(len(sizes), dtype=np.float32)[groups].T @ rows
    else:
        totals = np.add.reduceat(rows[np.argsort(groups, kind="stable")], sizes.cumsum() - sizes)
    return totals / sizes[:, None].astype(np.float32)


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(logits / 2)) / 2


NUMPY = Operations(take=lambda rows, indices: rows.take(indices, 0), mean=_mean, relu=lambda rows: np.maximum(rows, 0))


class Judgement(NamedTuple):
    """What the network makes of a summary."""

    rouge: ExpectedRouge
    noise: list[float]
    extract: float


class Editor:
    def __init__(self, model: ModelFile) -> None:
        self.thresholds = Thresholds(**model.config["thresholds"])
        self.lexicon = Lexicon(model.config["words"].split(), model.weights["priors"])
        self._weights = {name: array.astype(np.float32) for name, array in model.weights.items()}
        # An older model has no weights for the features that came after it.
        self._weights["numbers"] = np.pad(
            self._weights["numbers"], [(0, NUMBERS - len(model.weights["numbers"])), (0, 0)]
        )

    def edit(self, sentences: list[str], article: list[str] | None = None) -> list[Edit]:
        """One edit for each sentence. A sentence without a word is left as it is."""
        tokens = {i: found for i, found in enumerate(map(tokenize, sentences)) if any(map(is_word, found))}
        removed: dict[int, set[int]] = {}
        if tokens:
            summary, source = list(tokens.values()), Article(article, self.lexicon) if article else None
            draft = _Draft(summary, self.judge(summary, source), self.thresholds, article or [])
            removed = dict(zip(tokens, draft.revise(), strict=True))
        return [Edit.cut(sentence, removed.get(i, ())) for i, sentence in enumerate(sentences)]

    def judge(self, sentences: list[list[str]], article: Article | None) -> Judgement:
        inputs = describe(Words(sentences), self.lexicon, article)
        if "order" in self._weights and not article:
            inputs["order"] = order(inputs["sentence"])
        outputs = forward(self._weights, inputs, NUMPY)
        length = TYPICAL_LENGTH * float(np.exp(outputs.length[0].clip(-2, 2)))
        rouge = ExpectedRouge(inputs, _sigmoid(outputs.unigrams), _sigmoid(outputs.bigrams), length)
        return Judgement(rouge, _sigmoid(outputs.noise).tolist(), float(_sigmoid(outputs.extract[0])))


class _Unit(NamedTuple):
    """Tokens that go or stay together."""

    sentence: int
    tokens: list[int]


class _Draft:
    """A summary while it is being edited."""

    def __init__(
        self, sentences: list[list[str]], judgement: Judgement, thresholds: Thresholds, article: list[str]
    ) -> None:
        self.sentences, self.article = sentences, article
        self.rouge, self.noise, self.extract = judgement
        self.thresholds = thresholds
        self.removed: list[set[int]] = [set() for _ in sentences]
        self.kept = set(range(len(sentences)))
        self.distinct = [set(stems(tokens)) for tokens in sentences]
        self.statement = cache(lambda i: Statement(sentences[i]))
        self.wholes = [_Unit(i, list(range(len(tokens)))) for i, tokens in enumerate(sentences)]
        places = [[j for j, token in enumerate(tokens) if is_word(token)] for tokens in sentences]
        starts = accumulate(map(len, places), initial=0)
        self.words = [{j: start + n for n, j in enumerate(row)} for row, start in zip(places, starts, strict=False)]
        """For each sentence, the tokens that are words and still there, with their numbers in the whole summary."""

    def revise(self) -> list[set[int]]:
        """The indices of the tokens that each sentence loses."""
        for i, tokens in enumerate(self.sentences):
            self._remove(_Unit(i, stutters(tokens)))
        for unit in self._repeats(self.thresholds.repeat):
            self._remove(unit)
        if self.extract >= self.thresholds.extract:
            self._shorten()
            self._drop_echoes()
        else:
            if any(self.removed):  # A person may echo a sentence on purpose, but a repeat gives a machine away.
                self._drop_echoes()
            self._drop_noise()
        return self.removed

    def _repeats(self, share: float) -> Iterator[_Unit]:
        """Each sentence that repeats another still there, the least valuable first."""

        def repeats(i: int) -> bool:
            own = self.distinct[i]
            alike = (j for j in self.kept if j != i and len(own & self.distinct[j]) >= share * len(own))
            return any(self.statement(i).repeats(self.statement(j)) for j in alike)

        suspects = [self.wholes[i] for i in sorted(self.kept) if repeats(i)]
        return (unit for unit in self._cheapest_first(suspects) if repeats(unit.sentence))

    def _drop_echoes(self) -> None:
        for unit in self._repeats(self.thresholds.echo):
            if self.rouge.gain(self._words(unit)) > 0:
                self._remove(unit)

    def _drop_noise(self) -> None:
        for i in sorted(self.kept, key=lambda i: -self.noise[i]):
            if self.noise[i] >= self.thresholds.noise and len(self.kept) > 1:
                self._remove(self.wholes[i])

    def _shorten(self) -> None:
        cuts = [_Unit(i, span) for i in sorted(self.kept) for span in candidates(self.sentences[i])]
        cuts += [_Unit(i, [j]) for i, j in first_names(self.sentences, self.article)]
        # Whoever chose a few sentences knew more than the editor does, so only an overlong summary loses any.
        overlong = self.rouge.length > self.thresholds.overlong * self.rouge.reference_length
        overlong = overlong and len(self.sentences) > self.thresholds.few
        for unit in self._cheapest_first([*self.wholes, *cuts] if overlong else cuts):
            words = self._words(unit)
            if unit is self.wholes[unit.sentence]:
                allowed, bonus = len(self.kept) > 1, 0.0
            else:
                allowed = len(self.words[unit.sentence]) - len(words) >= SHORTEST
                bonus = self.thresholds.span_bonus * len(words)
            if allowed and self.rouge.gain(words) + bonus > 0:
                self._remove(unit)

    def _cheapest_first(self, units: list[_Unit]) -> Iterator[_Unit]:
        """Each unit that still has words, by expected matches per word, given what has been removed meanwhile.

        That order is the best one for a ratio such as F1. A removal makes other units dearer, so a unit's price is
        brought up to date only when its turn comes. Of two equal sentences, the later comes first.
        """
        queue = [(0.0, -n) for n in reversed(range(len(units)))]
        while queue:
            price, n = heapq.heappop(queue)
            if words := self._words(units[-n]):
                current = round(self.rouge.cost(words) / len(words), 6)
                if current > price:
                    heapq.heappush(queue, (current, n))
                else:
                    yield units[-n]

    def _words(self, unit: _Unit) -> list[int]:
        words = self.words[unit.sentence]
        return [words[j] for j in unit.tokens if j in words]

    def _remove(self, unit: _Unit) -> None:
        self.rouge.remove(self._words(unit))
        self.removed[unit.sentence].update(unit.tokens)
        for j in unit.tokens:
            self.words[unit.sentence].pop(j, None)
        if not self.words[unit.sentence]:
            self.kept.discard(unit.sentence)
