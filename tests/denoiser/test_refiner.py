import re
import subprocess
import sys
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from subaspect.denoiser.alignment import align
from subaspect.denoiser.grammar import NEGATIONS
from subaspect.denoiser.tokens import tokenize
from subaspect.errors import SubaspectError
from subaspect.modelfile import ModelFile
from subaspect.refiner import MAX_SENTENCES, Refiner
from subaspect.storage import Location

CLEAN = [
    "Ferry loses both engines in storm off Bergen.",
    "All 212 passengers are brought ashore unhurt.",
    "Owner promises refunds and an inquiry.",
]
STRAY = "However, he added that it was too early to say, according to a statement."
ARTICLE = [
    "Bergen, Norway (CNN) -- A ferry with 212 passengers was towed to port on Monday after it lost both engines in a "
    "storm, the coast guard said.",
    "The ferry drifted 40 kilometres (25 miles) along the coast before two tugs reached it, according to a statement "
    "from the rescue centre.",
    "None of the passengers was hurt, although several were treated for seasickness, a spokeswoman for the coast guard "
    "told reporters.",
    "“It was a very long night for all of us, and I would not want to go through it again,” one of them said.",
    "The owner of the ferry, which was built in 1990, has promised refunds and an inquiry into why the engines failed.",
    "A call to its office was not immediately returned on Monday evening.",
]


@pytest.fixture(scope="module")
def editor():
    return Refiner.load()


def actions(refined):
    return [edit.action for edit in refined.edits]


@pytest.mark.parametrize("article", [None, ARTICLE])
def test_a_clean_summary_is_left_alone(editor, article):
    assert editor(CLEAN, article).sentences == CLEAN


@pytest.mark.parametrize("article", [None, ARTICLE, " ".join(ARTICLE)])
def test_a_long_extract_loses_padding_and_keeps_the_news(editor, article):
    refined = editor(ARTICLE, article)
    assert refined.sentences[0].startswith("A ferry with 212 passengers was towed to port")
    assert refined.edits[3].action == "deleted"
    assert len(str(refined)) < 0.7 * len(" ".join(ARTICLE))


@pytest.mark.parametrize("denoiser", ["editor", "overlap"])
@pytest.mark.parametrize("place", range(4))
def test_of_two_copies_the_later_goes(denoiser, place):
    noisy = [*CLEAN[:place], CLEAN[1], *CLEAN[place:]]
    assert Refiner.load(denoiser)(noisy).sentences == list(dict.fromkeys(noisy))


def test_an_extra_sentence_goes_wherever_it_stands(editor):
    for noisy in permutations([*CLEAN, STRAY]):
        assert editor(noisy).sentences == [sentence for sentence in noisy if sentence != STRAY]


def test_given_the_article_the_order_of_an_extract_does_not_matter(editor):
    assert editor(ARTICLE[::-1], ARTICLE).sentences == editor(ARTICLE, ARTICLE).sentences[::-1]


@pytest.mark.parametrize(
    "pair",
    [
        ["The ferry was insured against storm damage.", "The ferry was not insured against storm damage."],
        ["The first ferry carried 212 passengers to Bergen.", "The first ferry carried 340 passengers to Bergen."],
        ["The first test was not positive.", "The second test was not positive."],
        ["Adults should take two pills with every meal.", "Adults should now take six pills with every meal."],
        ["The drug is safe for adults.", "The drug is also unsafe for adults."],
        ["Smith was found guilty of fraud by the jury on Monday.", "Ann Jones was found guilty of fraud by the jury."],
        ["Arsenal beat Chelsea in the league in March.", "Chelsea beat Arsenal in the cup in March."],
        ["The ferry will sail to Bergen on Monday.", "The ferry will sail to Oslo on Monday."],
    ],
)
def test_a_sentence_with_another_fact_is_no_repeat(editor, pair):
    assert editor(pair).sentences == pair
    assert editor([*pair, pair[0]]).sentences == pair


def test_a_near_copy_is_a_repeat(editor):
    assert len(editor([CLEAN[1], "All of the 212 passengers are brought ashore."]).sentences) == 1


def test_a_bad_summary_in_a_stream_loses_no_other(editor):
    with pytest.warns(UserWarning, match="was not refined"):
        results = list(editor.pipe([CLEAN, "", None, CLEAN, CLEAN], [None, None, None, 7, float("nan")]))
    assert [refined.sentences for refined in results] == [CLEAN, [], [], [], CLEAN]
    assert [bool(refined.error) for refined in results] == [False, True, True, True, False]
    assert str(results[0]).splitlines() == CLEAN


def test_the_overlap_baseline_needs_over_four_fifths_in_one_kept_sentence():
    summary = ["a b c d e f", "a b c d x", "a b c d e y", "f x y"]
    assert actions(Refiner.load("overlap")(summary)) == ["unchanged", "unchanged", "deleted", "unchanged"]


@pytest.mark.parametrize("recase", [str.lower, str.upper, lambda text: " ".join(tokenize(text))])
def test_case_and_tokenization_change_no_decision(editor, recase):
    expected = [tokenize(edit.text) for edit in editor(ARTICLE).edits]
    assert [tokenize(edit.text) for edit in editor(list(map(recase, ARTICLE))).edits] == expected


PIECES = st.sampled_from(
    [
        *ARTICLE,
        *CLEAN,
        "But ",
        "However, ",
        " (",
        ")",
        ", ",
        " -- ",
        "—",
        '"',
        "’",
        ".",
        " not ",
        " didn't ",
        "  ",
        "\n",
    ]
    + [", police said", ", which is new", " after he left it", ", 33,", " on Monday", " to port", "é😀", "İ", "-lrb-"]
)
SENTENCES = st.lists(PIECES, max_size=5).map("".join) | st.lists(PIECES, max_size=9).map(
    lambda pieces: "".join(piece.rstrip(".") for piece in pieces)
)
SUMMARIES = st.lists(SENTENCES, min_size=1, max_size=6).filter(lambda summary: "".join(summary).strip())


@settings(max_examples=150, derandomize=True, deadline=None)
@given(summary=SUMMARIES, article=st.sampled_from([None, ARTICLE]))
def test_the_editor_only_removes(editor, summary, article):
    refined = editor(summary, article)
    assert str(refined).strip()
    for sentence, edit in zip(summary, refined.edits, strict=True):
        left = "".join(c for i, c in enumerate(sentence) if not any(start <= i < end for start, end in edit.cuts))
        # The only repairs are a capital at the start, and a space where a cut would join two words.
        pattern = " ?".join(map(re.escape, left.lstrip()[1:]))
        assert edit.text == left or re.fullmatch(pattern, edit.text.lstrip()[1:])
        assert (edit.action == "unchanged") == (not edit.cuts)
        if edit.action == "modified":
            before, after = tokenize(sentence), tokenize(edit.text)
            remaining = iter(before)
            assert all(word in remaining for word in after if word.isalnum()), "a word was added"
            assert [word for word in before if word in NEGATIONS] == [word for word in after if word in NEGATIONS]


def test_a_string_is_split_and_a_list_is_not(editor):
    assert editor(" ".join([*CLEAN, CLEAN[0]])).sentences == CLEAN
    assert editor([" ".join(CLEAN), "", "…"]).sentences == [" ".join(CLEAN), "", "…"]


def test_pipe_pairs_summaries_with_articles(editor):
    summaries, articles = [ARTICLE, CLEAN, ARTICLE], [ARTICLE, None, " "]
    assert list(editor.pipe(iter(summaries), iter(articles))) == [
        editor(ARTICLE, ARTICLE),
        editor(CLEAN),
        editor(ARTICLE),
    ]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda refiner: refiner(" "), "empty"),
        (lambda refiner: refiner([]), "empty"),
        (lambda refiner: refiner(["Too many."] * (MAX_SENTENCES + 1)), "the limit is 2,000"),
        (lambda refiner: list(refiner.pipe("One summary.")), "many summaries"),
        (lambda refiner: list(refiner.pipe([CLEAN, CLEAN], [ARTICLE])), "more summaries than articles"),
        (lambda refiner: list(refiner.pipe([CLEAN], [ARTICLE, ARTICLE])), "more articles than summaries"),
        (lambda refiner: refiner.load("editr"), "editor.*overlap"),
    ],
)
def test_a_bad_call_is_explained(editor, call, message):
    with pytest.raises(SubaspectError, match=message):
        call(editor)


def test_a_selector_is_not_taken_for_a_denoiser(tmp_path):
    ModelFile("set", {}, {}).save(Location.of(tmp_path))
    with pytest.raises(SubaspectError, match="not a denoiser"):
        Refiner.load(tmp_path)


def test_the_editor_loads_no_heavy_library():
    script = "import sys; from subaspect.refiner import Refiner; Refiner.load()('It sank.'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "numpy" in loaded and {"torch", "ray", "nltk", "scipy"}.isdisjoint(loaded)


@pytest.mark.parametrize(
    ("rewritten", "expected"),
    [
        ([CLEAN[0], CLEAN[1]], ["unchanged", "unchanged", "deleted"]),
        (["All passengers are ashore."], ["deleted", "modified", "deleted"]),
        ([CLEAN[0], CLEAN[1], CLEAN[0], "It sank."], ["unchanged", "unchanged", "modified"]),
    ],
)
def test_a_rewritten_summary_is_aligned_to_its_input(rewritten, expected):
    edits = align([CLEAN[0], CLEAN[1], CLEAN[0]], rewritten)
    assert [edit.action for edit in edits] == expected
    assert " ".join(edit.text for edit in edits if edit.text) == " ".join(rewritten)
