"""The spans that a sentence can lose and stay grammatical. The editor only chooses among them."""

import re
from collections.abc import Iterator

from subaspect.denoiser import grammar as g
from subaspect.denoiser.endings import endings
from subaspect.denoiser.tokens import is_word

# The patterns are matched against tokens that are each followed by a space.
_DATELINE = re.compile(
    r"(?:[\w.,'-]+ ){0,7}\( (?:(?:cnn\w*|reuters|ap|afp|upi|bloomberg)(?: [\w.]+){0,2} \)(?: --?)?|[\w. ]{2,30} \) --) "
)
_OPENING = re.compile(
    r"(?:(?:but|and) (?!for |then |yet |so |,))?"
    r"(?:(?:however|meanwhile|also|still|indeed|instead|moreover|furthermore|nevertheless|additionally|in addition"
    r"|in fact|in an? (?:statement|interview)[^,]*|(?:speaking|after|despite|following) [^,]+) , )?"
)
_DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_WHEN = re.compile(
    rf"(?:(?:on {_DAY}|yesterday)(?: (?:night|morning|afternoon|evening))?|earlier this (?:week|month)"
    r"|last (?:night|week|weekend|month)|at the weekend) (?=[.,] (?!\w* ?\d)|(?:after|when|that|in|at|as|with) |$)"
)
_DESCRIPTIONS = ("who", "which", "whose", "a", "an", "the", "from", "of", "pictured", "including")
_AFTER_DASH = ("and", "which", "who", "including", "after", "despite", "with", "a", "an", "the")


def candidates(tokens: list[str]) -> list[list[int]]:
    """The indices of the tokens in each span that could go. None holds a negation, or part of a quotation."""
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
        for rule in (_opening, _after_subject, _within, _times, endings):
            spans += [(a, b) for a, b in rule(tokens, start) if not enclosed[a] and not enclosed[b]]
    return [_indices(tokens, a, b) for a, b in sorted(set(spans)) if a < b and g.NEGATIONS.isdisjoint(tokens[a:b])]


def _dateline(tokens: list[str]) -> int:
    """How many tokens the dateline has. In "The Associated Press (AP) reported", what looks like one is the subject."""
    length = _matched(_DATELINE, tokens)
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


def _matched(pattern: re.Pattern[str], tokens: list[str]) -> int:
    """How many tokens at the start a pattern matches."""
    match = pattern.match(" ".join([*tokens, ""]))
    return match.group().count(" ") if match else 0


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
    """Such as "But", "However," or "Speaking to reporters,"."""
    stop = start + _matched(_OPENING, tokens[start:])
    rest = g.segments(tokens[stop:])[0]
    if rest and is_word(rest[0]) and (stop == start + 1 or (g.main_verb(rest) and rest[0] not in g.CONJUNCTIONS)):
        yield 0, stop


def _after_subject(tokens: list[str], start: int) -> Iterator[g.Span]:
    """What stands between a subject and its verb: "Smith, 33, of Leeds, said", "Smith -- who fled -- said"."""
    subject = g.segments(tokens[start:])[0]
    opening = start + len(subject)
    if not subject or opening > len(tokens) - 4 or tokens[opening] == ";" or not subject[-1].isalpha():
        return
    if subject[0] in g.PREPOSITIONS | g.SUBORDINATORS | g.RELATIVES or g.is_gerund(subject[0]) or g.verbs(subject):
        return
    if subject[-1] in g.FUNCTION_WORDS | g.TIMES or _matched(_OPENING, [*subject, ","]) > len(subject):
        return
    mark, aside = tokens[opening], g.segments(tokens[opening + 1 :])[0]
    if aside and (mark == "--" or g.is_age(aside) or aside[0] in _DESCRIPTIONS):
        for closing in [i for i in range(opening + 2, len(tokens) - 2) if tokens[i] == mark][:3]:
            rest = tokens[closing + 1 :]
            # A participle with another comma after it may be one more aside.
            if g.is_verb(rest[0]) and (g.is_surely_finite(rest, 0) or mark not in rest):
                yield opening, closing + 1
            if g.main_verb(g.segments(rest)[0]) is not None:
                return


def _within(tokens: list[str], start: int) -> Iterator[g.Span]:
    """An age or a relative clause that the sentence runs on past: "met Smith, 33, in May"."""
    commas = [i for i in range(start + 1, len(tokens) - 2) if tokens[i] == ","]
    for opening, closing in zip(commas, commas[1:], strict=False):
        aside, before, after = tokens[opening + 1 : closing], tokens[start:opening], tokens[closing + 1]
        if g.main_verb(g.segments(before)[-1]) is None or after not in ("after", "at", "in", "on", "to", "for", "when"):
            continue
        if (g.is_age(aside) and g.can_have_age(before)) or (aside[:1] in (["who"], ["which"]) and len(aside) > 2):
            yield opening, closing + 1


def _times(tokens: list[str], start: int) -> Iterator[g.Span]:
    """The day on which something happened. Under a negation, or beside another day, it matters."""
    if not g.NEGATIONS.isdisjoint(tokens) or sum(token in g.WEEKDAYS for token in tokens) > 1:
        return
    for i in range(start + 3, len(tokens)):
        length = _matched(_WHEN, tokens[i:]) if tokens[i] in ("on", "yesterday", "earlier", "last", "at") else 0
        if length and g.is_complete(g.segments(tokens[start:i])):
            bound = tokens[i - 1] in g.DEGREES or tokens[i - 1] in ("earlier", "later", "early", "late")
            if not bound and not any(word.startswith(g.NEEDS_MORE) for word in tokens[start:i]):
                yield i, i + length
