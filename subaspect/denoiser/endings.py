"""Trailing attributions and clauses, without which a sentence is still complete."""

import re
from collections.abc import Iterator
from itertools import takewhile

from subaspect.denoiser import grammar as g
from subaspect.denoiser.adjuncts import ADVERBS
from subaspect.denoiser.tokens import stems

_WHEN_SAID = g.TIMES | g.PREPOSITIONS | {"last", "this", "earlier", "late"}
_AFTER_COMMA = {"who", "which", "whose", "where", "including", "while", "with", "after", "despite", "amid", "following"}
_WITHOUT_COMMA = g.listed(
    "and after before while despite amid because as following ahead during alongside who which where"
)
_REASON_STARTS = g.listed("in by rather prior thanks due")
_REASON = re.compile(
    r"(?:in (?:an? (?:bid|attempt|effort)|order) to|in (?:the wake|front) of|(?:thanks|due|prior) to|as part of"
    r"|rather than|by \w{3,}ing) "
)
_CONDITIONS = g.listed("if unless until whether how why what than since once between both")
_PURSUITS = g.stemmed("go goes went gone run runs ran chase take took modelled patterned fashioned styled")
_TAKES_AS = g.stemmed(
    "same such so as describe see seen saw regard view hail identify use treat name label brand dismiss portray class"
    " list know known replace succeed appoint announce confirm unveil establish cite rank rate recognise recognize"
    " pick select chosen dress disguise pose work serve join"
    " role job post position status reputation time spell career future"
)
_AFTER_AS = g.listed("well if though of yet to much many")
_QUALIFIERS = g.listed(
    "but yet although though however if unless or only except until barring provided assuming depending pending"
)
"""A clause that opens so may take back what came before it."""


def endings(tokens: list[str], start: int) -> Iterator[g.Span]:
    """Each ending that could go, from the shortest to the longest. The sentence proper begins at `start`."""
    if "?" in tokens or "!" in tokens or tokens[-1] == ":":
        return
    end = stop = len(tokens)
    for i in range(len(tokens) - 2, start + g.SHORTEST - 1, -1):
        marked = tokens[i] in g.BREAKS
        if not (
            marked
            or tokens[i] in _WITHOUT_COMMA
            or (tokens[i] in _REASON_STARTS and g.matched(_REASON, tokens[i : i + 4]))
        ):
            continue
        head, tail = tokens[start:i], [token for token in tokens[i + marked : end] if token != "."]
        if not tail or not g.is_complete(g.segments(head)):
            continue
        if marked and _can_trail(head, tokens[i], tail):
            yield i, stop
            end = i  # What comes before is now judged as if the sentence ended here.
        elif tokens[i] == "," and end == len(tokens) and _is_attribution(tail):
            end = stop = i  # This speaker must stay, but what was said may be shortened.
        elif not marked and _is_loose(g.segments(head)[-1], tail):
            yield i, stop


def _can_trail(head: list[str], mark: str, tail: list[str]) -> bool:
    """Whether `tail`, which follows `mark`, only adds to the sentence."""
    first, *others = g.segments(tail)
    if not first or first[0] in _QUALIFIERS:
        return False
    last = g.segments(head)[-1]
    if mark != ",":
        return mark not in head and g.main_verb(last) is not None and not others
    if others:
        if first[0] == "including":
            return "and" in others[-1][1:] and not g.verbs(tail)
        opens = first[0] in _AFTER_COMMA or g.is_gerund(first[0])
        return opens and all(map(_only_adds, others)) and _can_trail(head, mark, first)
    if _is_attribution(tail) or (tail[0] == "according" and g.main_verb(last) is not None):
        # A quotation needs its speaker, and a person's opinion would be left looking like a fact.
        quotation = not g.FIRST_PERSON.isdisjoint(head) or head[0] in g.QUOTES or head[-1] in g.QUOTES
        speaker = tail[: tail.index("told")] if "told" in tail else tail
        return not quotation and any(word.startswith(g.SOURCES) for word in speaker)
    if g.is_age(tail):
        return g.can_have_age(head)
    if len(tail) < 3:
        return False
    if tail[0] == "and":
        return bool(g.main_verb(last)) and (tail[1] in g.SUBJECTS or g.main_verb(tail) is not None)
    if tail[0] == "as":
        return g.main_verb(last) is not None and bool(g.verbs(tail[2:]))
    if tail[0] in g.DETERMINERS:  # An apposition, unless it is the main clause or the rest of a list.
        in_list = "including" in last or not {"and", "or"}.isdisjoint(tail)
        return g.main_verb(last) is not None and g.main_verb(tail) is None and not in_list and g.is_nominal(last[-1])
    if g.is_verb(tail[0]):  # A participle, unless it is the verb that a subject was waiting for.
        participle = not g.is_surely_finite(tail, 0) and tail[1] in g.PREPOSITIONS and len(g.verbs(tail)) == 1
        return participle and bool(g.main_verb(last)) and "and" not in tail and g.RELATIVES.isdisjoint(last)
    if g.is_gerund(tail[0]) and tail[0] not in _AFTER_COMMA:
        in_list = g.is_gerund(last[-1]) or "including" in head or tail[1] in ("and", "or")
        return not in_list and not g.is_verb(tail[1])
    # With a second verb, a relative clause may have lost its closing comma.
    return tail[0] in _AFTER_COMMA and (len(g.verbs(tail)) < 2 or g.is_sure(last))


def _only_adds(segment: list[str]) -> bool:
    """Whether these words, after a comma, cannot be where the sentence goes on."""
    if not segment or segment[0] in _QUALIFIERS or segment[0] == "according":
        return False
    return segment[0] in _AFTER_COMMA or not (g.verbs(segment) or segment[0] in g.PREPOSITIONS)


def _is_attribution(words: list[str]) -> bool:
    """Such as "police said on Monday", "said Jo Smith" or "according to the report"."""
    if words[:2] == ["according", "to"]:
        return not g.verbs(words)
    found = g.verbs(words)
    if len(found) != 1 or words[found[0]] not in g.SPEECH or not g.QUOTES.isdisjoint(words):
        return False
    speaker, verb, rest = words[: found[0]], words[found[0]], words[found[0] + 1 :]
    if not speaker:
        return verb in ("said", "says", "say") and 0 < len(rest) < 8 and g.SUBJECTS.isdisjoint(rest)
    if speaker[0] in g.CONJUNCTIONS | g.RELATIVES | g.SUBORDINATORS or len(speaker) > 10:
        return False
    return not rest or rest[0] in _WHEN_SAID or (verb == "told" and len(rest) < 6 and "to" not in rest)


def _is_loose(clause: list[str], tail: list[str]) -> bool:
    """Whether `tail` only adds to a clause that it follows with no comma: "… after he fell", "… and was jailed"."""
    tail, *others = g.segments(tail)
    if len(tail) < 3 or clause[-1] == "-" or not all(map(_only_adds, others)) or not _CONDITIONS.isdisjoint(clause):
        return False
    inner = g.inner_clauses(clause)
    if inner and not g.verbs(clause[inner[-1] + 1 :]):
        return False
    if tail[0] == "and":
        # A clause that opens with its verb may be the second in a list of three.
        return (bool(g.main_verb(clause)) or clause[0] in g.AUXILIARIES) and _is_coordinate(clause, tail)
    if not g.NEGATIONS.isdisjoint(clause) or g.needs_more(clause):
        return False
    if tail[0] in g.RELATIVES:
        return g.is_sure(clause) and _is_relative(clause, tail)
    # A verb that the tail has no use for may be the one that the clause is waiting for.
    spare = len(g.verbs(tail)) > len(g.inner_clauses(tail)) + (tail[1] in g.SUBJECTS) + tail.count("and")
    return _is_adverbial(clause, tail) and (not spare or g.is_sure(clause))


def _is_coordinate(clause: list[str], tail: list[str]) -> bool:
    """Whether what follows "and" is a predicate or a clause, and not the second of two nouns."""
    tail = tail[1:] if tail[1] in ADVERBS and len(tail) > 3 else tail
    second = tail[1]
    if second in g.SUBJECTS or g.is_surely_finite(tail[1:], 0):
        return True
    if g.is_verb(second):
        return not g.is_verb(clause[-1]) and not g.is_nominal(tail[2]) and len(g.verbs(tail)) == 1
    verb = g.main_verb(tail)
    alone = g.SUBORDINATORS.isdisjoint(clause) and not g.inner_clauses(clause) and g.is_sure(clause)
    return alone and verb is not None and verb < 5 and g.is_surely_finite(tail, verb) and g.SPEECH.isdisjoint(tail)


def _is_relative(clause: list[str], tail: list[str]) -> bool:
    """Whether a relative clause tells more of a name or of "a small port", rather than which one is meant."""
    noun = list(takewhile(g.is_nominal, reversed(clause)))
    before = clause[-len(noun) - 1] if len(noun) < len(clause) else ""
    if not noun or noun[0].endswith("s") or noun[0] in ("people", "men", "women", "children", "anyone", "everyone"):
        return False
    if tail[0] == "where":
        return before in ("in", "at", "to") and tail[1] in g.SUBJECTS
    return len(noun) > 1 and g.is_verb(tail[1]) and (before in ("a", "an") or before in g.PREPOSITIONS)


def _is_adverbial(clause: list[str], tail: list[str]) -> bool:
    """Whether a tail such as "after …" belongs to the whole clause, and not to its last words."""
    last, (opener, second) = clause[-1], tail[:2]
    # As in "hours after", "soon after" or "after just four laps".
    if last in g.TIMES - g.WEEKDAYS - {"night"} or last in g.DEGREES or second in g.DEGREES or g.is_gerund(last):
        return False
    if opener in ("after", "before") and second in g.SUBJECTS and "will" in clause:  # It is as good as an "if".
        return False
    if g.matched(_REASON, tail):
        return g.is_nominal(last)
    # In "went after", "modelled after" or "worked as", a noun that follows is the verb's object.
    is_noun = second not in g.SUBJECTS and not g.is_gerund(second)
    is_object = is_noun and g.is_verb(last)
    is_clause = second in g.SUBJECTS or bool(g.main_verb(tail[1:]))
    if opener == "as":
        if second in g.SUBJECTS:
            return {"same", "such", "so", "as"}.isdisjoint(clause)
        compares = second in _AFTER_AS or "as" in tail[1:]
        return g.is_nominal(last) and not compares and _TAKES_AS.isdisjoint(stems(clause))
    fits = {
        "after": not is_object and not (is_noun and not _PURSUITS.isdisjoint(stems(clause))),
        "before": not is_noun or (is_clause and not is_object),
        "ahead": second == "of" and not g.is_verb(last),
        "following": not is_object,
        "alongside": not is_object,
    }
    return fits.get(opener, True)
