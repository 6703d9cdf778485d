"""Trailing attributions and clauses, without which a sentence is still complete."""

from collections.abc import Iterator

from subaspect.denoiser import grammar as g

_WHEN_SAID = g.TIMES | g.PREPOSITIONS | {"last", "this", "earlier", "late"}
_AFTER_COMMA = {"who", "which", "whose", "where", "including", "while", "with", "after", "despite", "amid", "following"}
_WITHOUT_COMMA = {"and", "after", "before", "while", "despite", "amid", "because", "as", "following", "ahead", "during"}
_PURSUITS = {"go", "goes", "went", "gone", "run", "runs", "ran", "chase", "chases", "chased", "take", "takes", "took"}
_PURSUITS |= {"modelled", "modeled", "patterned", "fashioned", "styled"}
_QUALIFIERS = {
    "but",
    "yet",
    "although",
    "though",
    "however",
    "if",
    "unless",
    "or",
    "only",
    "except",
    "until",
    "barring",
    "provided",
    "assuming",
    "depending",
    "pending",
}
"""A clause that opens so may take back what came before it."""


def endings(tokens: list[str], start: int) -> Iterator[g.Span]:
    """Each ending that could go, from the shortest to the longest. The sentence proper begins at `start`."""
    if "?" in tokens or "!" in tokens or tokens[-1] == ":":
        return
    end = len(tokens)
    for i in range(len(tokens) - 2, start + g.SHORTEST - 1, -1):
        marked = tokens[i] in g.BREAKS
        if not marked and tokens[i] not in _WITHOUT_COMMA:
            continue
        head, tail = tokens[start:i], [token for token in tokens[i + marked : end] if token != "."]
        if not tail or not g.is_complete(g.segments(head)):
            continue
        if marked and _can_trail(head, tokens[i], tail):
            yield i, len(tokens)
            end = i  # What comes before is now judged as if the sentence ended here.
        elif not marked and _is_loose(g.segments(head)[-1], tail):
            yield i, len(tokens)


def _can_trail(head: list[str], mark: str, tail: list[str]) -> bool:
    """Whether `tail`, which follows `mark`, only adds to the sentence."""
    first, *others = g.segments(tail)
    if not first or first[0] in _QUALIFIERS:
        return False
    last = g.segments(head)[-1]
    if mark != ",":
        return mark not in head and g.main_verb(last) is not None and not others
    if others:  # The sentence may go on after the next comma, unless this is a list to its end.
        return first[0] == "including" and "and" in others[-1][1:] and not g.verbs(tail)
    if _is_attribution(tail):
        # A quotation needs its speaker, and a person's opinion would be left looking like a fact.
        quotation = not g.FIRST_PERSON.isdisjoint(head) or head[0] in g.QUOTES or head[-1] in g.QUOTES
        return not quotation and any(word.startswith(g.SOURCES) for word in tail)
    if g.is_age(tail):
        return g.can_have_age(head)
    if len(tail) < 3:
        return False
    if tail[0] == "and":
        return bool(g.main_verb(last)) and (tail[1] in g.SUBJECTS or g.main_verb(tail) is not None)
    if tail[0] in ("a", "an"):  # An apposition, unless it is the main clause or the rest of a list.
        return g.is_sure(last) and not g.verbs(tail) and {"and", "or"}.isdisjoint(tail) and "including" not in last
    if g.is_gerund(tail[0]) and tail[0] not in _AFTER_COMMA:
        in_list = g.is_gerund(last[-1]) or "including" in head or tail[1] in ("and", "or")
        return not in_list and not g.is_verb(tail[1])
    # With a second verb, a relative clause may have lost its closing comma.
    return tail[0] in _AFTER_COMMA and (len(g.verbs(tail)) < 2 or g.is_sure(last))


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
    if len(tail) < 4 or len(g.segments(tail)) > 1 or g.main_verb(clause) is None:
        return False
    if not g.RELATIVES.isdisjoint(clause) or not g.SUBORDINATORS.isdisjoint(set(clause) - {"with"}):
        return False
    opener, second = tail[:2]
    if opener == "and":
        return second in g.AUXILIARIES or second in g.SPEECH or second in g.SUBJECTS
    # Under a negation, or after "hours", "look" or "came", the clause is the point of the sentence.
    if clause[-1] in g.TIMES - g.WEEKDAYS - {"night"} or clause[-1] in g.DEGREES or g.is_gerund(clause[-1]):
        return False
    if not g.NEGATIONS.isdisjoint(clause) or any(word.startswith(g.NEEDS_MORE) for word in clause):
        return False
    if second in g.DEGREES:  # "after just four laps"
        return False
    own_verb = second in g.SUBJECTS
    # In "went after", "modelled after" or "ran hard after", a noun that follows is the verb's object.
    has_object = not own_verb and not g.is_gerund(second)
    fits = {
        "after": not (has_object and (g.is_verb(clause[-1]) or not _PURSUITS.isdisjoint(clause))),
        "as": own_verb and {"same", "such", "so"}.isdisjoint(clause),
        "before": own_verb or g.is_gerund(second),
        "ahead": second == "of" and not g.is_verb(clause[-1]),
        "following": second in g.DETERMINERS and not g.is_verb(clause[-1]),
    }
    return fits.get(opener, True) and (g.is_sure(clause) or len(g.verbs(tail)) <= own_verb)
