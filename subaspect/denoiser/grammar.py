"""Just enough English grammar, from closed lists of words, to tell where a sentence can be cut.

Every test errs towards "no": a missed cut costs a little ROUGE, a wrong one costs a sentence.
"""

import re
from functools import lru_cache

Span = tuple[int, int]
"""The index of the first token, and of the one after the last."""

LONGEST = 150
"""A sentence of more tokens is no ordinary sentence, and is kept or deleted whole."""
SHORTEST = 5
"""The words that a cut must leave."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BREAKS = _words(", -- ;")
QUOTES = _words("\" '")
NEGATIONS = _words("not n't no never none nor neither nobody nothing nowhere without hardly barely scarcely")
AUXILIARIES = _words("is are was were has have had will would can could should must might does did do wo ca")
SPEECH = _words("said says say told tells reported reports added announced confirmed explained noted wrote")
SUBJECTS = _words("he she it they we i you there")
FIRST_PERSON = _words("i we me my our you your")
DETERMINERS = _words("a an the his her their its our my this these those")
RELATIVES = _words("who whom whose which where that what how why whether")
CONJUNCTIONS = _words("and or but so yet than")
SUBORDINATORS = _words(
    "when whenever if unless while whilst although though as after before because since until once despite whereas"
    " even just with given having asked"
)
PREPOSITIONS = _words("of in on at to for from by with about into over under between against during through like")
WEEKDAYS = _words("monday tuesday wednesday thursday friday saturday sunday yesterday today")
TIMES = WEEKDAYS | _words(
    "second seconds minute minutes moment moments hour hours day days night nights week weeks weekend month months"
    " year years decade decades century morning afternoon evening time"
)
DEGREES = _words("just only even shortly soon long immediately right straight well partly largely mainly simply")
NEEDS_MORE = ("look", "named", "came", "come", "only", "happen", "occur", "began", "start", "place", "sought")
"""The starts of words whose sentence says little without its "when" or "why"."""
SOURCES = tuple(
    _words(
        "police official authorit spokes ministry department agenc office sheriff guard military prosecutor investigat"
        " court document record statement release report media newspaper affiliate website source compan organi cent"
        " service administration hospital universit study research survey data confirmed announced"
    )
)
"""The starts of words that mark an attribution as one to a source of facts."""
FUNCTION_WORDS = (
    AUXILIARIES | DETERMINERS | RELATIVES | CONJUNCTIONS | SUBORDINATORS | PREPOSITIONS | _words("be been being 's")
)

_NUMBERS = _words(
    "zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion half"
    " twice dozen one first second third fourth fifth sixth seventh eighth ninth tenth"
)
_FINITE = (
    AUXILIARIES
    | SPEECH
    | _words(
        "became began broke came chose drew drove fell flew gave grew knew ran rose saw spoke stole threw took went"
        " wore died believes wants claims insists admits remains appears seems faces includes comes makes takes gives"
        " goes gets scores celebrates hopes feels understands reckons suggests reveals thinks knows becomes continues"
    )
)
_PAST_OR_PARTICIPLE = _words(
    "beat bought brought built caught felt fled fought found got heard held hit kept led left lost made met paid put"
    " sat sent set shot sold spent stood struck thought won"
)
_NOT_VERBS = _words(
    "hundred united speed indeed breed creed greed ahmed mohamed mohammed alfred sacred naked hatred aged"
    " beijing wyoming reading sterling during morning evening spring string thing nothing something anything"
    " everything bring sing king ring wing boeing manning fleming irving darling harding browning ealing woking"
    " according depending pending assuming providing barring excluding notwithstanding"
)


@lru_cache(maxsize=1 << 16)
def is_verb(word: str) -> bool:
    """Whether a word can be a finite verb. It may be a participle instead."""
    return word in _FINITE or word in _PAST_OR_PARTICIPLE or _ends(word, "ed")


def is_number(word: str) -> bool:
    return word[0].isdigit() or word in _NUMBERS


def is_gerund(word: str) -> bool:
    return _ends(word, "ing")


def _ends(word: str, ending: str) -> bool:
    return len(word) > 4 and word.endswith(ending) and word not in _NOT_VERBS


def is_age(words: list[str]) -> bool:
    return bool(re.fullmatch(r"(?:aged |now |then )?\d\d?", " ".join(words)))


def can_have_age(words: list[str]) -> bool:
    """Whether a number after these words and a comma would be an age, and not part of a date or a list."""
    return words[-1].isalpha() and words[-1] not in FUNCTION_WORDS


def segments(tokens: list[str]) -> list[list[str]]:
    """Split at commas, dashes and semicolons."""
    found: list[list[str]] = [[]]
    for token in tokens:
        if token in BREAKS:
            found.append([])
        else:
            found[-1].append(token)
    return found


def verbs(words: list[str]) -> list[int]:
    """Where a group of verbs starts, such as "has been arrested"."""
    return [
        i
        for i, (before, word) in enumerate(zip(["", *words], words, strict=False))
        if is_verb(word)
        and before not in AUXILIARIES
        and before not in DETERMINERS
        and before not in ("to", "of", "-", "be", "been", "being", "having")
    ]


def is_surely_finite(words: list[str], i: int) -> bool:
    """Whether the verb at `i` cannot be a participle, as "arrested" is in "a man arrested in May"."""
    return words[i] in _FINITE or (i > 0 and words[i - 1] in SUBJECTS)


def main_verb(segment: list[str]) -> int | None:
    """Where the verb of a main clause stands in a run of words between commas, if there is one."""
    start = int(bool(segment) and segment[0] in CONJUNCTIONS)
    found = verbs(segment)
    if not found or start == len(segment) or is_gerund(segment[start]) or segment[start] in SUBORDINATORS:
        return None
    return found[0] if RELATIVES.isdisjoint(segment[: found[0]]) else None


def is_sure(clause: list[str]) -> bool:
    """Whether these words are a main clause and nothing more, so that no verb of theirs can be still to come."""
    verb = main_verb(clause)
    simple = len(verbs(clause)) == 1 and SPEECH.isdisjoint(clause) and RELATIVES.isdisjoint(clause)
    return verb is not None and is_surely_finite(clause, verb) and simple


def is_complete(parts: list[list[str]]) -> bool:
    """Whether the start of a sentence, split at its commas, could end there."""
    last = parts[-1]
    if not last or last[-1] in FUNCTION_WORDS:
        return False
    # A first segment that opens with its verb is a participial phrase; a later one follows an aside.
    return any((verb := main_verb(segment)) is not None and (verb > 0 or i > 1) for i, segment in enumerate(parts))


def quoted(tokens: list[str]) -> list[bool] | None:
    """For each token, whether a quotation is open before it. None if the quotation marks do not pair up."""
    marks = [i for i, token in enumerate(tokens) if token == '"']
    single = [i for i, token in enumerate(tokens) if token == "'"]
    possessive = len(single) == 1 and single[0] < len(tokens) - 1 and tokens[single[0] - 1].endswith("s")
    if not marks and not possessive:
        marks = single
    if len(marks) % 2:
        return None
    inside = [False] * (len(tokens) + 1)
    for opening, closing in zip(marks[::2], marks[1::2], strict=True):
        inside[opening + 1 : closing + 1] = [True] * (closing - opening)
    return inside
