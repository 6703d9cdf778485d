"""Just enough English grammar, from closed lists of words, to tell where a sentence can be cut.

Every test errs towards "no": a missed cut costs a little ROUGE, a wrong one costs a sentence.
"""

import re
from functools import lru_cache

from subaspect.denoiser.tokens import is_word, stem

Span = tuple[int, int]
"""The index of the first token, and of the one after the last."""

LONGEST = 150
"""A sentence of more tokens is no ordinary sentence, and is kept or deleted whole."""
SHORTEST = 5
"""The words that a cut must leave."""


def listed(text: str) -> frozenset[str]:
    return frozenset(text.split())


def stemmed(text: str) -> frozenset[str]:
    return frozenset(map(stem, text.split()))


BREAKS = listed(", -- ;")
QUOTES = listed("\" '")
NEGATIONS = listed("not n't no never none nor neither nobody nothing nowhere without hardly barely scarcely")
AUXILIARIES = listed("is are was were has have had will would can could should must might does did do wo ca")
SPEECH = listed("said says say told tells reported reports added announced confirmed explained noted wrote")
CLAIMS = SPEECH | listed(
    "revealed reveals admitted admits insisted insists believes believed claimed claims suggested suggests stressed"
    " warned feels hopes thinks reckons"
)
SUBJECTS = listed("he she it they we i you there")
FIRST_PERSON = listed("i we me my our you your")
DETERMINERS = listed("a an the his her their its our my this these those")
RELATIVES = listed("who whom whose which where that what how why whether")
CONJUNCTIONS = listed("and or but so yet than")
SUBORDINATORS = listed(
    "when whenever if unless while whilst although though as after before because since until once despite whereas"
    " even just with given having asked"
)
PREPOSITIONS = listed("of in on at to for from by with about into over under between against during through like")
WEEKDAYS = listed("monday tuesday wednesday thursday friday saturday sunday yesterday today")
TIMES = WEEKDAYS | listed(
    "second seconds minute minutes moment moments hour hours day days night nights week weeks weekend month months"
    " year years decade decades century morning afternoon evening time"
)
DEGREES = listed("just only even shortly soon long immediately right straight well partly largely mainly simply")
_NEEDS_MORE = stemmed("look named came come happen occur began start place sought")
SOURCES = tuple(
    listed(
        "police official authorit spokes ministry department agenc office sheriff guard military prosecutor investigat"
        " court document record statement release report media newspaper affiliate website source compan organi cent"
        " service administration hospital universit study research survey data confirmed announced"
        " statistic estimate figures news"
    )
)
"""The starts of words that mark an attribution as one to a source of facts."""
FUNCTION_WORDS = (
    AUXILIARIES | DETERMINERS | RELATIVES | CONJUNCTIONS | SUBORDINATORS | PREPOSITIONS | listed("be been being 's")
)

_PRONOUNS = listed("him them us me himself herself itself themselves something anything everything someone")
_PARTICLES = listed("up out off down back away ahead around near across outside inside behind along alongside amid")

_NUMBERS = listed(
    "zero two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million billion half"
    " twice dozen one first second third fourth fifth sixth seventh eighth ninth tenth"
)
_FINITE = (
    AUXILIARIES
    | SPEECH
    | listed(
        "became began broke came chose drew drove fell flew gave grew knew ran rose saw spoke stole threw took went"
        " wore died believes wants claims insists admits remains appears seems faces includes comes makes takes gives"
        " goes gets scores celebrates hopes feels understands reckons suggests reveals thinks knows becomes continues"
        " sang swam woke sank shook hid rode ate blew tore withdrew poses arrives joins expects"
    )
)
_PAST_OR_PARTICIPLE = listed(
    "beat bought brought built caught felt fled fought found got heard held hit kept led left lost made met paid put"
    " sat sent set shot sold spent stood struck thought won sought taught slept swept quit"
)
_NOT_VERBS = listed(
    "hundred united speed indeed breed creed greed ahmed mohamed mohammed alfred sacred naked hatred aged"
    " beijing wyoming reading sterling during morning evening spring string thing nothing something anything"
    " everything bring sing king ring wing boeing manning fleming irving darling harding browning ealing woking"
    " according depending pending assuming providing barring excluding notwithstanding"
)


@lru_cache(maxsize=1 << 16)
def is_verb(word: str) -> bool:
    """Whether a word can be a finite verb. It may be a participle instead."""
    return word in _FINITE or word in _PAST_OR_PARTICIPLE or _ends(word, "ed")


@lru_cache(maxsize=1 << 16)
def is_nominal(token: str) -> bool:
    """Whether a token is likely a noun, a name or an adjective."""
    closed = any(token in words for words in (FUNCTION_WORDS, SUBJECTS, NEGATIONS, _PRONOUNS, _PARTICLES))
    return is_word(token) and not (closed or is_verb(token) or is_gerund(token))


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


def matched(pattern: re.Pattern[str], tokens: list[str]) -> int:
    """How many tokens at the start a pattern matches. It is written for tokens that are each followed by a space."""
    match = pattern.match(" ".join([*tokens, ""]))
    return match.group().count(" ") if match else 0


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
    if words[i] in _FINITE or (i > 0 and words[i - 1] in SUBJECTS):
        return True
    has_object = 0 < i < len(words) - 2 and words[i + 1] in DETERMINERS and words[i + 2] not in TIMES
    return has_object and words[i] not in ("called", "named", "dubbed", "considered")


def main_verb(segment: list[str]) -> int | None:
    """Where the verb of a main clause stands in a run of words between commas, if there is one."""
    start = int(bool(segment) and segment[0] in CONJUNCTIONS)
    found = verbs(segment) or _unlisted_verbs(segment)
    if not found or start == len(segment) or is_gerund(segment[start]) or segment[start] in SUBORDINATORS:
        return None
    return found[0] if RELATIVES.isdisjoint(segment[: found[0]]) else None


def _unlisted_verbs(words: list[str]) -> list[int]:
    """Between a noun and a determiner stands a verb: "Smith leads the race"."""
    return [
        i
        for i in range(1, len(words) - 2)
        if words[i + 1] in DETERMINERS and is_nominal(words[i]) and is_nominal(words[i - 1]) and words[i] not in TIMES
    ]


def inner_clauses(words: list[str]) -> list[int]:
    """Where a word such as "which" or "said" opens a clause within a clause."""
    return [
        i
        for i, word in enumerate(words)
        if (word in RELATIVES or word in CLAIMS or word == "when") and words[i + 1 : i + 2] != ["that"]
    ]


def is_sure(clause: list[str]) -> bool:
    """Whether these words are a main clause that has had all its verbs, so that none can be still to come."""
    finite = sum(is_surely_finite(clause, i) for i in verbs(clause) or _unlisted_verbs(clause))
    return main_verb(clause) is not None and finite > len(inner_clauses(clause))


def needs_more(clause: list[str]) -> bool:
    """Whether a clause says little without its "when" or "why"."""
    since = max(verbs(clause), default=0)
    return "only" in clause or any(stem(word) in _NEEDS_MORE for word in clause[since : since + 3])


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
    if not marks:
        for i in single:  # After an "s", a mark that closes nothing is a possessive's.
            if len(marks) % 2 or not (0 < i < len(tokens) - 1 and tokens[i - 1].endswith("s") and len(single) % 2):
                marks.append(i)
    if len(marks) % 2:
        return None
    inside = [False] * (len(tokens) + 1)
    for opening, closing in zip(marks[::2], marks[1::2], strict=True):
        inside[opening + 1 : closing + 1] = [True] * (closing - opening)
    return inside
