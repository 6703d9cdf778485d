"""The spans that a sentence can lose and stay grammatical. The editor only chooses among them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from subaspect.denoiser import grammar as g
from subaspect.denoiser.tokens import is_word

Span = tuple[int, int]
"""The index of the first token, and of the one after the last."""

LONGEST = 150
"""A sentence of more tokens is no ordinary sentence, and is kept or deleted whole."""
SHORTEST = 5
"""The words that a cut must leave."""

_DATELINE = re.compile(
    r"(?:[\w.,'-]+ ){0,7}\( (?:(?:cnn\w*|reuters|ap|afp|upi|bloomberg)(?: [\w.]+){0,2} \)(?: --?)?|[\w. ]{2,30} \) --) "
)
_OPENING = re.compile(
    r"(?:(?:but|and) (?!for |then |yet |so |,))?"
    r"(?:(?:however|meanwhile|also|still|indeed|moreover|furthermore|nevertheless|additionally|in addition|in fact"
    r"|in a statement|speaking (?:to|at|on|after) [^,]+|(?:earlier |on )?(?:\w+day)(?: night| morning)?) , )?"
)
_AGE = re.compile(r"(?:aged |now |then )?\d\d?")
_WHEN_SAID = g.TIMES | g.PREPOSITIONS | {"last", "this", "earlier", "late"}
_MODIFIERS = {"who", "which", "whose", "where", "including", "while", "with", "after", "despite", "amid"}


def candidates(tokens: list[str]) -> list[list[int]]:
    """The indices of the tokens in each span that could go. None holds a negation, or part of a quotation."""
    inside = g.quoted(tokens)
    if len(tokens) > LONGEST:
        return []
    start = _matched(_DATELINE, tokens)
    if g.verbs(tokens[:start]):
        start = 0
    spans = [(0, start)]
    if inside is not None:
        spans += _parentheses(tokens, start)
        # The clause rules see a parenthesis as one opaque stretch.
        closed = list(inside)
        for opening, closing in _pairs(tokens):
            closed[opening + 1 : closing] = [True] * (closing - opening - 1)
        spans = [(a, b) for a, b in spans if not inside[a] and not inside[b]]
        spans += [
            (a, b)
            for rule in (_opening, _asides, _endings)
            for a, b in rule(tokens, start)
            if not closed[a] and not closed[b]
        ]
    return [_indices(tokens, a, b) for a, b in sorted(set(spans)) if a < b and g.NEGATIONS.isdisjoint(tokens[a:b])]


def stutters(tokens: list[str]) -> set[int]:
    """The tokens of each phrase that is said again straight away, perhaps after "and" or a comma."""
    removed: set[int] = set()
    if len(tokens) > LONGEST or len(set(pairwise(tokens))) >= len(tokens) - 1:
        return removed
    kept = list(range(len(tokens)))
    while span := _stutter([tokens[i] for i in kept]):
        removed.update(kept[span[0] : span[1]])
        del kept[span[0] : span[1]]
    return removed


def _stutter(tokens: list[str]) -> Span | None:
    places: dict[tuple[str, str], list[int]] = {}
    for again, pair in enumerate(pairwise(tokens)):
        for first in places.setdefault(pair, []):
            for joiner in ([], [","], ["and"], ["or"], [",", "and"]):
                end = again - len(joiner)
                phrase = tokens[first:end]
                if tokens[end:again] == joiner and phrase == tokens[again : again + len(phrase)]:
                    # Two words and a comma may be meant: "New York, New York".
                    enough = sum(map(is_word, phrase)) >= (3 if joiner == [","] else 2)
                    if enough and phrase.count('"') % 2 == 0 and not any(map(str.isdigit, phrase[:1])):
                        return end, again + len(phrase)
        places[pair].append(again)
    return None


def _indices(tokens: list[str], start: int, stop: int) -> list[int]:
    """A span's tokens, less the full stop that the sentence still needs."""
    if stop < len(tokens) or tokens[start - 1] == ".":
        return list(range(start, stop))
    return [i for i in range(start, stop) if i < stop - 2 or tokens[i] != "."]


def _matched(pattern: re.Pattern[str], tokens: list[str]) -> int:
    """How many tokens at the start a pattern matches."""
    match = pattern.match(" ".join(tokens))
    return match.group().count(" ") if match else 0


def _pairs(tokens: list[str]) -> Iterator[Span]:
    opened = []
    for i, token in enumerate(tokens):
        if token == "(":
            opened.append(i)
        elif token == ")" and opened:
            yield opened.pop(), i + 1


def _parentheses(tokens: list[str], start: int) -> Iterator[Span]:
    for opening, closing in _pairs(tokens):
        # After a function word it is part of the sentence, and "friend(s)" or "401(k)" is part of a word.
        in_word = closing - opening == 3 and tokens[opening + 1] in ("s", "es", "ish", "k", "b", "c")
        if opening > start and tokens[opening - 1] not in g.FUNCTION_WORDS and not in_word:
            yield opening, closing


def _segments(tokens: list[str]) -> list[list[str]]:
    segments: list[list[str]] = [[]]
    for token in tokens:
        if token in (",", "--", ";"):
            segments.append([])
        else:
            segments[-1].append(token)
    return segments


def _opening(tokens: list[str], start: int) -> Iterator[Span]:
    """ "However, …", "Speaking to reporters, …"."""
    stop = start + _matched(_OPENING, tokens[start:])
    rest = _segments(tokens[stop:])[0]
    if rest and is_word(rest[0]) and (stop == start + 1 or g.main_verb(rest)):
        yield 0, stop


def _asides(tokens: list[str], start: int) -> Iterator[Span]:
    """What stands between a subject and its verb: "Smith, 33, of Leeds, said", "Smith -- who fled -- said"."""
    for mark in (",", "--"):
        marks = [i for i in range(start + 1, len(tokens) - 2) if tokens[i] == mark]
        for n, opening in enumerate(marks[:-1]):
            before = _segments(tokens[start:opening])[-1]
            aside = tokens[opening + 1 : marks[n + 1]]
            if not before or not aside or before[-1] in g.FUNCTION_WORDS or not before[-1].isalpha():
                continue
            age = _AGE.fullmatch(" ".join(aside))
            if age and tokens[marks[n + 1] + 1] in g.SUBORDINATORS | {"and", "in", "on", "at", "to"} and n == 0:
                yield opening, marks[n + 1] + 1
            introduced = before[0] in g.PREPOSITIONS | g.SUBORDINATORS | g.RELATIVES or g.is_gerund(before[0])
            is_subject = (
                n == 0 and not introduced and not g.verbs(before) and not _matched(_OPENING, [*before, ",", ""])
            )
            described = aside[0] in ("who", "which", "whose", "a", "an", "the", "from", "of", "pictured", "including")
            if is_subject and (age or described or mark == "--"):
                for closing in marks[n + 1 : n + 4]:
                    following = tokens[closing + 1 :]
                    if g.is_verb(following[0]):
                        if g.is_surely_finite(following, 0) or mark not in following:
                            yield opening, closing + 1
                        break
                    if g.main_verb(_segments(following)[0]) is not None:
                        break


def _endings(tokens: list[str], start: int) -> Iterator[Span]:
    """Trailing attributions and clauses, from the last back to the first that cannot go."""
    end = len(tokens)
    if "?" in tokens or "!" in tokens or tokens[-1] == ":":
        return
    for i in range(len(tokens) - 2, start + SHORTEST - 1, -1):
        marked = tokens[i] in (",", "--", ";")
        if not marked and tokens[i] not in ("and", "after", "before", "while", "despite", "amid", "because", "as"):
            continue
        head, tail = _segments(tokens[start:i]), [token for token in tokens[i + marked : end] if token != "."]
        if not marked:
            if _is_loose_clause(head, tail):
                yield i, len(tokens)
        elif tail and g.is_complete(head) and _can_trail(tokens[start:i], tokens[i], tail):
            yield i, len(tokens)
            end = i


def _can_trail(head: list[str], mark: str, tail: list[str]) -> bool:
    """Whether `tail`, which follows `mark`, only adds to a sentence that is complete without it."""
    first, *others = _segments(tail)
    if not first or first[0] in ("but", "yet", "although", "though", "however", "if", "unless", "or", "only"):
        return False
    last = _segments(head)[-1]
    if mark != ",":
        return mark not in head and mark not in tail and g.main_verb(last) is not None and not others
    if others:  # The sentence may go on after the next comma, unless this is a list to its end.
        return first[0] == "including" and "and" in others[-1][1:] and not g.verbs(tail)
    if _is_attribution(tail):
        # A quotation needs its speaker.
        return g.FIRST_PERSON.isdisjoint(head) and head[0] not in ('"', "'") and head[-1] not in ('"', "'")
    if len(tail) < 3:
        return False
    if tail[0] == "and":
        return bool(g.main_verb(last)) and (tail[1] in g.SUBJECTS or g.is_verb(tail[1]))
    if g.is_gerund(tail[0]) and tail[0] != "including":
        in_list = g.is_gerund(last[-1]) or "including" in last or tail[1] in ("and", "or")
        return not in_list and not g.is_verb(tail[1])
    # With a second verb, a relative clause may have lost its closing comma.
    return tail[0] in _MODIFIERS and (len(g.verbs(tail)) < 2 or _is_sure(last))


def _is_attribution(words: list[str]) -> bool:
    """ "police said on Monday", "said Jo Smith", "according to the report"."""
    if words[:2] == ["according", "to"]:
        return not g.verbs(words)
    found = g.verbs(words)
    if len(found) != 1 or words[found[0]] not in g.SPEECH or '"' in words or "'" in words:
        return False
    speaker, verb, rest = words[: found[0]], words[found[0]], words[found[0] + 1 :]
    if not speaker:
        return verb in ("said", "says") and 0 < len(rest) < 8 and g.SUBJECTS.isdisjoint(rest)
    if speaker[0] in g.CONJUNCTIONS | g.RELATIVES | g.SUBORDINATORS or len(speaker) > 10:
        return False
    return not rest or rest[0] in _WHEN_SAID or (verb == "told" and len(rest) < 6 and "to" not in rest)


def _is_sure(clause: list[str]) -> bool:
    """Whether these words are a main clause and nothing more, so that no verb of theirs can be still to come."""
    verb = g.main_verb(clause)
    return (
        verb is not None
        and g.is_surely_finite(clause, verb)
        and len(g.verbs(clause)) == 1
        and g.SPEECH.isdisjoint(clause)
        and g.RELATIVES.isdisjoint(clause)
    )


def _is_loose_clause(head: list[list[str]], tail: list[str]) -> bool:
    """A last clause with no comma before it: "… after he fell", "… and was jailed"."""
    last = head[-1]
    if len(tail) < 4 or len(_segments(tail)) > 1 or not g.is_complete(head) or g.main_verb(last) is None:
        return False
    if not g.RELATIVES.isdisjoint(last) or not g.SUBORDINATORS.isdisjoint(set(last) - {"with"}):
        return False
    if tail[0] == "and":
        return tail[1] in g.AUXILIARIES or tail[1] in g.SPEECH
    # Under a negation, or after "hours" or "came", the clause is the point of the sentence.
    needs_it = last[-1] in g.TIMES - g.WEEKDAYS or last[-1] in g.DEGREES or last[-1].startswith(("look", "name"))
    if needs_it or not g.NEGATIONS.isdisjoint(last) or not {"only", "came", "comes", "come"}.isdisjoint(last):
        return False
    own_verb = tail[1] in g.SUBJECTS
    if tail[0] in ("as", "before") and not (own_verb or (tail[0] == "before" and g.is_gerund(tail[1]))):
        return False
    if tail[0] == "as" and not {"as", "same", "such", "so"}.isdisjoint(last):
        return False
    return _is_sure(last) or len(g.verbs(tail)) <= own_verb
