import textwrap
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from subaspect.corpus import stops
from subaspect.corpus.script import warn_if_not_latin
from subaspect.corpus.sentences import segment, split
from subaspect.corpus.settings import MAX_DOCUMENT, MAX_SENTENCE, MAX_SENTENCES
from subaspect.errors import SubaspectError

PROSE = [
    "The harbour board met on Jan. 5 to hear Dr. Okoro explain why the U.S. Navy had paid 3.5 million for the pier.",
    "Ms. Lind, who has run the ferry from Marrowby to Port Ansel for thirty years, was not impressed.",
    "She told Harbour Radio: it is far too much - more than the whole fleet is worth.",
    '"Who will pay for the repairs?" she asked.',
    "The board will vote again at 9 a.m. Monday in the old customs house on the quay.",
]
SPEECH = "so we looked at the budget and i think the remote needs fewer buttons because nobody uses them "


def sentences(text):
    return segment(text)[0]


@pytest.mark.parametrize("case", [str, str.lower])
def test_no_break_inside_an_abbreviation_or_a_number(case):
    expected = [case(sentence) for sentence in PROSE]
    assert sentences(" ".join(expected)) == expected


def test_capitals_are_split_too():
    expected = [sentence.upper() for sentence in PROSE[:3]]
    assert sentences(" ".join(expected)) == expected


@pytest.mark.parametrize(
    "expected",
    [
        ['He said: "Dr. Lee has gone.', "We are closed.", 'Go home."', "Nobody moved."],
        ["“It costs 3.5 million.", "Is that fair?”", "“No,” she said."],
        ['"A quotation is left open.', "The text goes on (and so does a bracket.", "It ends here."],
        ["It means a lot to me.", "Farrant agreed.", "She wore No. 5 that year."],
        ["The firm E.On shouted (loudly!) about it.", "See Eq. 4 for approx. ten cases."],
        ["is it on ?", "he said `` yes . ''", "mr. lind left ."],
        ["is it on?", "yes it is!", "good."],
        ["\x1b[32mDr. Lee left.", "It rained."],
    ],
)
def test_quotations_brackets_and_tokenized_text(expected):
    assert sentences(" ".join(expected)) == expected


def test_a_missing_space_after_a_stop():
    assert sentences("The game ended.Then it rained.") == ["The game ended.", "Then it rained."]


@pytest.mark.parametrize("newline", ["\n", "\r\n", " \n"])
@pytest.mark.parametrize("case", [str, str.lower])
def test_wrapped_lines_are_joined_at_any_width(newline, case):
    for width in range(36, 121):
        text = newline.join(textwrap.wrap(case(" ".join(PROSE)), width))
        assert [" ".join(found.split()) for found in sentences(text)] == list(map(case, PROSE)), width


def test_headings_and_bullets_stand_alone_among_wrapped_lines():
    bullets = ["- " + PROSE[1].rstrip("."), "- new ropes", "• paint", "1. Mend the pier", "2. Buy a boat"]
    parts = ["Harbour news", PROSE[0], "What is needed", *bullets, "## Next steps", PROSE[4]]
    text = "\n".join(textwrap.fill(part, 80, subsequent_indent="  ") for part in parts)
    assert [" ".join(found.split()) for found in sentences(text)] == parts


@pytest.mark.parametrize(
    "lines",
    [
        ["Yeah , I've got", "it's on the left , so", "Okay .", "Um " + SPEECH + ", " + SPEECH + ".", "mm", "right"],
        ["Ana: we should order the new ropes before", "Ben: yes and the paint as well I would say", "Ana: Fine."],
        ["Marrowby gets an electric ferry next spring .", "Old boat broke down eleven times last winter ."],
        ["Marrowby gets an electric ferry next spring", "Old boat broke down eleven times last winter", "Fares frozen"],
        ["marrowby gets an electric ferry next spring", "old boat broke down eleven times last winter"],
        PROSE,
    ],
)
def test_turns_highlights_and_paragraphs_are_not_joined(lines):
    assert sentences("\n".join(lines)) == lines


@pytest.mark.parametrize("text", [SPEECH * 2, SPEECH * 60, textwrap.fill(SPEECH * 60, 40), "word " * 500])
def test_a_transcript_without_punctuation_gives_usable_pieces(text):
    pieces = sentences(text)
    assert len(pieces) > 1
    assert all(10 <= len(piece.split()) <= 30 for piece in pieces)
    assert " ".join(pieces).split() == text.split()


def test_speech_is_cut_where_a_clause_opens():
    assert {piece.split()[0] for piece in sentences(SPEECH * 20)} <= {"so", "and", "because"}


def test_a_long_sentence_is_returned_whole():
    long = "It had " + "ropes and sails and " * 200 + "a flag."
    assert sentences(f"The ship came. {long} It left.") == ["The ship came.", long, "It left."]


def test_the_same_sentence_twice_has_two_places():
    assert segment("Café “é” 😀 shut.  It rained. It rained.") == (
        ["Café “é” 😀 shut.", "It rained.", "It rained."],
        [(0, 16), (18, 28), (29, 39)],
    )


FRAGMENTS = [*" \n\r\t\xa0\u2028\x00\x1f.!?…。\"'“”()-•é😀中", "''", "Dr.", "1.", " me", "The", "it ", "Ana: ", SPEECH]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join) | st.text())
def test_offsets_are_ordered_and_leave_out_only_white_space(text):
    position = 0
    for start, end in split(text):
        assert position <= start < end
        assert not text[position:start].strip()
        assert text[start:end] == text[start:end].strip()
        position = end
    assert not text[position:].strip()


def test_a_million_characters_reach_the_library_in_bounded_windows(monkeypatch):
    lengths = []
    library = stops.sentencex.get_sentence_boundaries

    def counted(language, text):
        lengths.append(len(text))
        return library(language, text)

    monkeypatch.setattr(stops.sentencex, "get_sentence_boundaries", counted)
    expected = PROSE * 2500
    text = " ".join(expected)
    assert len(text) > 1_000_000
    assert sentences(text) == expected
    assert max(lengths) < 10_000
    assert sum(lengths) < 1.1 * len(text)


@pytest.mark.parametrize("kind", [list, tuple, np.array])
def test_a_list_is_never_split_again_and_keeps_its_indices(kind):
    given = ["One. Two.", "", " three\nfour "]
    found, offsets = segment(kind(given))
    assert found == given
    assert ["\n".join(given)[start:end] for start, end in offsets] == given


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: " \n", "empty"),
        (lambda: ["", " "], "empty"),
        (list, "empty"),
        (lambda: b"Bytes.", "not bytes"),
        (lambda: ["One.", None], "Sentence 1"),
        (lambda: "Half \ud83d a pair.", "surrogate"),
        (lambda: "a" * (MAX_DOCUMENT + 1), f"{MAX_DOCUMENT:,}"),
        (lambda: "a" * (MAX_SENTENCE + 1), f"{MAX_SENTENCE:,}"),
        (lambda: ["a " * MAX_SENTENCE], f"{MAX_SENTENCE:,}"),
        (lambda: ["a"] * (MAX_SENTENCES + 1), f"{MAX_SENTENCES:,}"),
        (lambda: "a\n" * (MAX_SENTENCES + 1), f"{MAX_SENTENCES:,}"),
    ],
)
def test_unusable_text_is_refused_with_its_cause(make, message):
    with pytest.raises(SubaspectError, match=message):
        segment(make())


@pytest.mark.parametrize(
    ("text", "script"),
    [("今天下雨了。渡轮停航。", "Chinese"), ("توقفت العبارة اليوم", "Arabic"), (["Паром не ходит."], "Cyrillic")],
)
def test_another_script_warns(text, script):
    with pytest.warns(UserWarning, match=f"{script}.*not Latin"):
        warn_if_not_latin(text)


def test_a_corpus_warns_once_and_accents_never():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        warn_if_not_latin("Crème brûlée 😀 “à Hà Nội”, or 北京, costs 5 µg.")
        assert not caught
        warn_if_not_latin("Паром не ходит.")
        warn_if_not_latin("Идёт дождь.")
    assert len(caught) == 1
