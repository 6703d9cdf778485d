"""The spans that a sentence can lose and stay grammatical. The editor only chooses among them."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise, takewhile

from subaspect.denoiser import grammar as g
from subaspect.denoiser.adjuncts import ADVERBS, DATE, fillers, places, times
from subaspect.denoiser.endings import endings
from subaspect.denoiser.tokens import is_word, tokenize

_DATELINE = re.compile(
    r"(?:[\w.,'-]+ ){0,7}\( (?:(?:cnn\w*|reuters|ap|afp|upi|bloomberg)(?: [\w.]+){0,2} \)(?: --?)?|[\w. ]{2,30} \) --) "
)
_OPENING = re.compile(
    r"(?:(?:but|and) (?!for |then |yet |so |,))?"
    r"(?:(?:however|meanwhile|also|still|indeed|instead|moreover|furthermore|nevertheless|additionally|in addition"
    r"|in fact|earlier|as a result|in an? (?:statement|interview|video)[^,]*"
    r"|(?:speaking|writing|after|despite|following|having|during|in order to) [^,]+) , )?"
)
_MUST_STAY = g.NEGATIONS | g.listed("deny denies denied denying disputes disputed refuted unconfirmed falsely wrongly")
_DATED = re.compile(rf"(?:{DATE}|now) , ")
_TITLES = g.listed(
    "manager boss coach captain skipper striker forward winger midfielder defender goalkeeper keeper legend chairman"
    " executive president secretary actor actress singer photographer"
)
_BEFORE_SUBJECT = g.SPEECH | g.listed("that but and after before when while as because :")
_DESCRIPTIONS = g.listed(
    "who which whose where a an the from of pictured including known based now meanwhile however left right"
)
_RUNS_ON = g.listed("after before at in on to for with when as while during but")
_AFTER_DASH = ("and", "which", "who", "including", "after", "despite", "with", "a", "an", "the")


def candidates(tokens: list[str]) -> list[list[int]]:
    """The indices of the tokens in each span that could go. None holds a negation, a denial or part of a quotation."""
    if len(tokens) > g.LONGEST:
        return []
    start = _dateline(tokens)
    spans = [(0, start)]
    if enclosed := g.quoted(tokens):
        tokens = _with_dashes(tokens)
        pairs = list(_brackets(tokens))
        spans += [
            (a, b) for a, b in pairs if a > start and not enclosed[a] and not enclosed[b] and _is_aside(tokens, a)
        ]
        for opening, stop in pairs:
            enclosed[opening + 1 : stop] = [True] * (stop - opening - 1)
        for rule in (_opening, _title, _asides, _within, times, places, fillers, endings):
            spans += [(a, b) for a, b in rule(tokens, start) if not enclosed[a] and not enclosed[b]]
    return [_indices(tokens, a, b) for a, b in sorted(set(spans)) if a < b and _MUST_STAY.isdisjoint(tokens[a:b])]


def first_names(sentences: list[list[str]], article: list[str]) -> Iterator[tuple[int, int]]:
    """The sentence and index of "Jo" in each later "Jo Smith", provided some sentence opens with "Smith" alone."""

    @cache
    def short_forms() -> set[str]:
        openings = sentences + [tokenize(" ".join(sentence.split(maxsplit=2)[:2])) for sentence in article]
        return {row[0] for row in openings if len(row) > 1 and (g.is_verb(row[1]) or row[1] in (",", "'s"))}

    named: set[tuple[str, str]] = set()
    for number, tokens in enumerate(sentences):
        padded = ["", *tokens, "."]
        for i, name in enumerate(pairwise(tokens)):
            if name not in named or not all(word.isalpha() and g.is_nominal(word) for word in name):
                continue
            before, after = padded[i], padded[i + 3]
            if (
                (before and before not in g.PREPOSITIONS and not g.is_verb(before))
                or after == "-"
                or g.is_nominal(after)
            ):
                continue
            if (enclosed := g.quoted(tokens)) and not enclosed[i] and name[1] in short_forms():
                yield number, i
        named.update(pairwise(tokens))


def _dateline(tokens: list[str]) -> int:
    """How many tokens the dateline has. In "The Associated Press (AP) reported", what looks like one is the subject."""
    length = g.matched(_DATELINE, tokens)
    if not length or length == len(tokens) or g.verbs(tokens[:length]):
        return 0
    opening = tokens.index("(")
    place, following = tokens[:opening], tokens[length]
    initials = "".join(word[0] for word in place if word.isalpha() and word not in g.FUNCTION_WORDS)
    is_name = tokens[opening + 1] == initials or (bool(place) and place[0] in g.DETERMINERS | g.PREPOSITIONS)
    runs_on = following in (",", ".", "'s") or (bool(place) and g.is_surely_finite([following], 0))
    return 0 if is_name or runs_on else length


def _indices(tokens: list[str], start: int, stop: int) -> list[int]:
    """A span's tokens, less the full stop that the sentence still needs."""
    if stop < len(tokens) or tokens[start - 1] == ".":
        return list(range(start, stop))
    return [i for i in range(start, stop) if i < stop - 2 or tokens[i] != "."]


def _with_dashes(tokens: list[str]) -> list[str]:
    """Spell as a dash each hyphen that is one. Spaces cannot tell, as tokenizers put them round every hyphen."""
    return [
        "--"
        if token == "-"
        and 1 < i < len(tokens) - 3
        and tokens[i + 1] in _AFTER_DASH
        and "-" not in tokens[i - 2 : i + 3 : 4]
        else token
        for i, token in enumerate(tokens)
    ]


def _brackets(tokens: list[str]) -> Iterator[g.Span]:
    opened = []
    for i, token in enumerate(tokens):
        if token == "(":
            opened.append(i)
        elif token == ")" and opened:
            yield opened.pop(), i + 1


def _is_aside(tokens: list[str], opening: int) -> bool:
    """After a function word a parenthesis is part of the sentence, and in "friend(s)" or "401(k)" part of a word."""
    in_word = tokens[opening + 1] in ("s", "es", "ish", "k", "b", "c") and tokens[opening + 2] == ")"
    return tokens[opening - 1] not in g.FUNCTION_WORDS and not in_word


def _opening(tokens: list[str], start: int) -> Iterator[g.Span]:
    """Such as "But", "However,", "Speaking to reporters,", "Last week," or a caption's "Stranded:"."""
    stop = start + g.matched(_OPENING, tokens[start:])
    if stop == start and not any(map(g.is_number, tokens[start + 4 :])):
        stop += g.matched(_DATED, tokens[start:])
    if stop == start and ":" in tokens[start + 1 : start + 5] and g.FIRST_PERSON.isdisjoint(tokens):
        label = tokens[start : tokens.index(":", start + 1)]
        if (g.is_gerund(label[0]) or g.is_verb(label[0]) or g.is_verb(label[-1])) and g.CLAIMS.isdisjoint(label):
            stop += len(label) + 1
    rest = g.segments(tokens[stop:])[0] if stop else []
    if rest and is_word(rest[0]) and (stop == start + 1 or (g.main_verb(rest) and rest[0] not in g.CONJUNCTIONS)):
        yield 0, stop


def _title(tokens: list[str], start: int) -> Iterator[g.Span]:
    """What a subject's full name comes after: "Ferry captain Jo Smith said"."""
    subject = list(takewhile(g.is_nominal, tokens[start:]))
    stop = start + len(subject)
    if not 2 < len(subject) < 7 or stop == len(tokens) or not g.is_verb(tokens[stop]):
        return
    if subject[-3] in _TITLES and _TITLES.isdisjoint(subject[-2:]) and subject[-1] not in ADVERBS:
        yield 0, stop - 2


def _asides(tokens: list[str], start: int) -> Iterator[g.Span]:
    """What stands between a subject and its verb, in any clause."""
    marks = [i for i in range(start, len(tokens)) if tokens[i] in g.BREAKS]
    if len(marks) < 2:
        return
    subjects = [start, *(i + 1 for i in range(start, marks[-2]) if tokens[i] in _BEFORE_SUBJECT)]
    if tokens[start] in g.PREPOSITIONS | g.SUBORDINATORS or g.matched(_OPENING, tokens[start:]) > 1:
        subjects.append(marks[0] + 1)
    for subject in subjects:
        yield from _after_subject(tokens, subject)


def _after_subject(tokens: list[str], start: int) -> Iterator[g.Span]:
    """Such as "Smith, 33, of Leeds, said" or "Smith -- who fled -- said"."""
    subject = g.segments(tokens[start:])[0]
    opening = start + len(subject)
    if not subject or opening > len(tokens) - 4 or tokens[opening] == ";" or not subject[-1].isalpha():
        return
    if subject[0] in g.PREPOSITIONS | g.SUBORDINATORS | g.RELATIVES or g.is_gerund(subject[0]) or g.verbs(subject):
        return
    if subject[-1] in g.FUNCTION_WORDS | g.TIMES or g.matched(_OPENING, [*subject, ","]) > len(subject):
        return
    mark, aside = tokens[opening], g.segments(tokens[opening + 1 :])[0]
    if aside and (mark == "--" or g.is_age(aside) or aside[0] in _DESCRIPTIONS):
        for closing in [i for i in range(opening + 2, len(tokens) - 2) if tokens[i] == mark][:3]:
            rest = tokens[closing + 1 :]
            # A participle with another comma after it may be one more aside.
            if g.is_verb(rest[0]) and (g.is_surely_finite(rest, 0) or mark not in rest):
                yield opening, closing + 1
                if g.is_age(aside) and closing > opening + 1 + len(aside):
                    yield opening + 1 + len(aside), closing
            if g.main_verb(g.segments(rest)[0]) is not None:
                return


def _within(tokens: list[str], start: int) -> Iterator[g.Span]:
    """An age or a relative clause that the sentence runs on past: "met Smith, 33, in May"."""
    commas = [i for i in range(start + 1, len(tokens) - 2) if tokens[i] == ","]
    for opening, closing in zip(commas, commas[1:], strict=False):
        aside, before, after = tokens[opening + 1 : closing], tokens[start:opening], tokens[closing + 1]
        if after not in _RUNS_ON or g.main_verb(g.segments(before)[-1]) is None:
            continue
        relative = aside[:1] in (["who"], ["which"]) and len(aside) > 2
        if relative or (g.is_age(aside) and g.can_have_age(before)):
            yield opening, closing + (after != "but")
