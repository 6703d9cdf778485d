"""Words inside a clause that it can do without: when, where, and mere emphasis."""

import re
from collections.abc import Iterator

from subaspect.denoiser import grammar as g
from subaspect.denoiser.tokens import stems

_DAY = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_MONTH = "(?:january|february|march|april|may|june|july|august|september|october|november|december)"
DATE = (
    rf"(?:(?:(?:on|last|early|late) )?{_DAY}|yesterday)(?: (?:night|morning|afternoon|evening))?"
    r"|(?:earlier |later )?(?:this|last) (?:night|week|weekend|month|year|summer|season)|at the weekend"
    rf"|on {_MONTH} \d\d?|in {_MONTH}(?: \d{{4}}| last year)?|in \d{{4}}"
)
_WHEN = re.compile(
    rf"(?:{DATE}) (?=[.,] (?!\w* ?\d)|(?:after|when|that|in|at|as|with|following|but|before|while|during) |$)"
)
_WHEN_STARTS = g.WEEKDAYS | g.listed("on in at last this early late earlier later")
_WHEN_BOUND = (
    g.DEGREES
    | g.TIMES
    | g.listed(
        "earlier later early late last next every each due held set scheduled expected planned"
        " ash black bloody cyber easter good mail news palm sheffield super"
    )
)
"""After these words, a day completes a phrase or a name."""
_NEEDS_DATE = g.stemmed("born built founded due scheduled expire held open end set die release")

_AFTER_PLACE = g.listed("on in at after before but as when while following during despite last this earlier yesterday")
_NEEDS_PLACE = g.stemmed(
    "put place keep kept leave left involve find found hold held land throw threw aim point fire shot stay remain live"
    " spend spent base include invest result believe interest role part faith confidence trust rise increase fall drop"
    " cut change difference delay stake share say hand look chance attempt shock anger success experience career"
    " degree get got have had stand stood join"
    " ban illegal legal legalize allow approve permit prohibit outlaw available"
)
"""Words that a following "in" or "at" may complete."""
_NO_PLACES = g.listed(
    "least all most once risk fault stake large odds charge common mind favour favor row case way helm"
    " principle theory practice error absentia vain secret private self defence defense exchange return jest general"
    " children adults babies infants patients people humans men women boys girls animals mice rats"
)
_CONTESTS = g.listed("win victory defeat loss draw match game clash friendly qualifier")

_ANYWHERE = g.listed("also now currently already really actually certainly")
_SEQUENCE = g.listed("also then later finally eventually ultimately subsequently quickly immediately swiftly promptly")
ADVERBS = _ANYWHERE | _SEQUENCE | g.listed("recently again since successfully completely totally firmly")
_INTENSIFIERS = g.listed("very extremely incredibly absolutely hugely")
_EMPTY_NOUNS = g.listed("one ones thing part way season start run form performance display amount number past fashion")
_EMPHASIS = g.listed(
    "stunning bizarre horrific shocking incredible amazing dramatic huge massive brilliant superb impressive"
    " spectacular remarkable extraordinary adorable hilarious beautiful fantastic tragic terrifying heartbreaking"
    " brutal famous controversial iconic legendary lavish stellar sensational crucial thrilling sickening"
    " upcoming forthcoming recent current entire"
)


def times(tokens: list[str], start: int) -> Iterator[g.Span]:
    """When something happened. Under a negation, or beside another day, it matters."""
    if sum(token in g.WEEKDAYS for token in tokens) > 1:
        return
    for i in range(start + 3, _first_negation(tokens)):
        length = g.matched(_WHEN, tokens[i : i + 8]) if tokens[i] in _WHEN_STARTS else 0
        if not length or tokens[i - 1] in _WHEN_BOUND or not g.is_complete(parts := g.segments(tokens[start:i])):
            continue
        if g.needs_more(parts[-1]) or "will" in parts[-1][-3:]:
            continue
        # A longer time may be what a count or a record is for: "sold 40 ferries last year".
        is_day = not g.WEEKDAYS.isdisjoint(tokens[i : i + length])
        if is_day or not (
            g.is_verb(tokens[i - 1]) or any(map(_counts, parts[-1])) or _NEEDS_DATE.intersection(stems(parts[-1]))
        ):
            yield i, i + length


def places(tokens: list[str], start: int) -> Iterator[g.Span]:
    """A place after a verb's object, "met the crew at the harbour", or the opponent after a contest."""
    for i in range(start + 4, _first_negation(tokens) - 1):
        opponent = tokens[i] in ("against", "over") and tokens[i - 1] in _CONTESTS
        if not opponent and (tokens[i] not in ("in", "at") or not g.is_nominal(tokens[i - 1])):
            continue
        first = stop = i + 1 + (tokens[i + 1] in ("the", "a", "an"))
        while stop < len(tokens) and tokens[stop] not in _AFTER_PLACE and _in_name(tokens[stop]):
            stop += 1
        name = tokens[first:stop]
        if not name or not name[-1].isalpha() or not (tokens[stop:] in ([], ["."]) or tokens[stop] in _AFTER_PLACE):
            continue
        if any(word in _NO_PLACES or word in g.TIMES or _counts(word) for word in name) or g.matched(
            _WHEN, tokens[i : i + 8]
        ):
            continue
        parts = g.segments(tokens[start:i])
        if g.is_complete(parts) and (opponent or _has_object(parts[-1], tokens[i])):
            yield i, stop


def fillers(tokens: list[str], start: int) -> Iterator[g.Span]:
    """Single words: "has also sunk", "the stunning rescue", "said that it sank"."""
    for i in range(start + 1, len(tokens) - 2):
        word = tokens[i]
        if word in ADVERBS:
            spare = _is_spare_adverb(*tokens[i - 1 : i + 2])
        elif word in _EMPHASIS:
            spare = i > 1 and _is_spare_adjective(tokens[i - 2], tokens[i - 1], tokens[i + 1])
        elif word in _INTENSIFIERS:
            spare = g.is_verb(tokens[i - 1]) and tokens[i + 1] not in ("much", "little", "few", "well")
        elif word == "that":
            reports = tokens[i - 1] in g.CLAIMS and tokens[i - 2] not in g.DETERMINERS | g.PREPOSITIONS
            spare = reports and (tokens[i + 1] in g.SUBJECTS or tokens[i + 1] in g.DETERMINERS)
        else:
            spare = False
        if spare:
            yield i, i + 1


def _is_spare_adverb(before: str, adverb: str, after: str) -> bool:
    helped = before in g.AUXILIARIES or before in ("he", "she", "they", "who", "which")
    if g.is_verb(after) or after in ("be", "been"):
        # In "the newly built ferry" or "a day later said", it is the other words that need the adverb.
        return helped or (adverb in _SEQUENCE and (before == "and" or (g.is_nominal(before) and before not in g.TIMES)))
    return helped and adverb in _ANYWHERE and after.isalpha() and after not in g.RELATIVES


def _is_spare_adjective(first: str, determiner: str, noun: str) -> bool:
    """The adjective is the point of "had a superb season"."""
    if not noun.isalpha() or not g.is_nominal(noun) or g.is_number(noun) or noun in g.TIMES or noun in _EMPTY_NOUNS:
        return False
    if determiner in ("a", "an"):
        return first in g.PREPOSITIONS and noun[0] not in "hu" and (determiner == "an") == (noun[0] in "aeio")
    return determiner in ("the", "his", "their") or (determiner == "'s" and g.is_nominal(first))


def _first_negation(tokens: list[str]) -> int:
    return next((i for i, token in enumerate(tokens) if token in g.NEGATIONS), len(tokens))


def _in_name(token: str) -> bool:
    return g.is_nominal(token) or token in ("'s", "-")


def _counts(word: str) -> bool:
    return g.is_number(word) or word.endswith("est") or word in ("most", "only", "top", "more", "record", "worst")


def _has_object(clause: list[str], preposition: str) -> bool:
    """Whether the clause ends in a verb and its object, and neither of them calls for a place."""
    verb = next((i for i in reversed(range(len(clause))) if g.is_verb(clause[i]) or g.is_gerund(clause[i])), None)
    if (
        verb is None
        or clause[verb] in g.AUXILIARIES | g.CLAIMS
        or clause[-1] in ADVERBS
        or clause[-1] in g.TIMES
        or clause[-1].endswith("ly")
    ):
        return False
    rest = clause[verb:]
    if _NEEDS_PLACE.intersection(stems(rest)):
        return False
    return preposition == "at" or not any(map(_counts, rest))
