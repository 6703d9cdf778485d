import random
import subprocess
import sys
from itertools import combinations, count, islice

import numpy as np
import pyarrow as pa
import pytest

from subaspect.errors import SubaspectError
from subaspect.labels.codes import CODES, summary_code
from subaspect.summarizer import SummarizeBatch, Summarizer


@pytest.fixture(scope="module")
def fast():
    return Summarizer.load("news-fast")


def chatter(size):
    """Distinct sentences about nothing in particular."""
    draw = random.Random(0).choice
    people = ["I", "We", "You", "They"]
    verbs = ["think", "suppose", "guess", "wonder if", "know", "hope"]
    rest = ["that is fine", "it could be so", "there is a lot to it", "that will do", "it is all the same"]
    return [f"{draw(people)} {draw(verbs)} {draw(rest)}, as note {number} has it." for number in range(size)]


def test_the_summary_is_short_and_holds_the_news(summarizer, article):
    summary = summarizer(" ".join(article))
    assert summary.indices[0] == 0
    assert 2 <= len(summary.sentences) == len(summary.scores) <= 4
    assert summary.indices == summarizer(article).indices
    assert str(summary) == "\n".join(summary.sentences)


@pytest.mark.parametrize("position_blind", [False, True])
def test_each_code_is_kept_where_some_triple_keeps_it(summarizer, article, position_blind):
    reached = set()
    for code in CODES:
        summary = summarizer(article, code, sentences=3, position_blind=position_blind)
        possible = {summary_code(triple, summary.subsets) for triple in combinations(range(len(article)), 3)}
        assert summary.subsets.position == [0, 1, 2, 3]
        assert summary.code == summary_code(summary.indices, summary.subsets)
        assert (summary.code == code) == (code in possible)
        reached.add(summary.code)
    assert len(reached) >= 4


@pytest.mark.parametrize("options", [{}, {"code": "01x", "sentences": 4}, {"words": 70}])
def test_position_blind_ignores_a_shuffle(summarizer, article, options):
    article.append(article[3])
    expected = set(summarizer(article, position_blind=True, **options).sentences)
    for seed in range(5):
        random.Random(seed).shuffle(article)
        summary = summarizer(article, position_blind=True, **options)
        assert set(summary.sentences) == expected
        assert summary.indices == sorted(summary.indices)


def tokenized(sentence):
    for mark, spaced in {"n't": " n't", "'s": " 's", ",": " ,", ".": " .", "(": "-LRB- ", ")": " -RRB-"}.items():
        sentence = sentence.replace(mark, spaced)
    return sentence.replace('"', "`` ", 1).replace('"', " ''")


@pytest.mark.parametrize("change", [str.upper, str.lower, tokenized, lambda sentence: sentence.replace("'", "’")])
def test_case_and_tokenization_change_nothing(summarizer, article, change):
    for code in ("xxx", "110"):
        ours, theirs = summarizer(article, code), summarizer([change(sentence) for sentence in article], code)
        assert (ours.indices, ours.scores, ours.subsets) == (theirs.indices, theirs.scores, theirs.subsets)


def test_a_repeated_sentence_is_chosen_once_and_a_blank_one_never(fast, article):
    summary = fast([article[0], "", article[1], article[0], "  ", article[0].upper(), article[2]], sentences=7)
    assert summary.indices == [0, 2, 6]


def test_copies_of_a_sentence_do_not_crowd_out_importance(fast, article):
    summary = fast(article + [article[9]] * 3, "1xx", sentences=3)
    assert summary.subsets.importance == fast(article, sentences=3).subsets.importance
    assert summary.code[0] == "1"


@pytest.mark.parametrize("asked", [1, 2, 5, 16, 17, 30])
def test_exactly_the_number_asked_for_or_all(fast, article, asked):
    assert len(fast([*article, "Yes.", "?!", "Click here"], sentences=asked).sentences) == min(asked, 17)


@pytest.mark.parametrize("budget", [7, 20, 45, 100, 10**30])
def test_a_word_budget_is_used_and_never_exceeded(fast, article, budget):
    assert min(budget / 2, 150) <= len(fast(article, words=budget).text.split()) <= budget
    assert len(fast(article, "110", sentences=3, words=budget).text.split()) <= budget


def test_a_budget_that_no_sentence_fits_is_said(fast, article):
    with pytest.raises(SubaspectError, match="No sentence fits in 6 words: the shortest has 7"):
        fast(article, words=6)


def test_a_transcript_gives_neither_nothing_nor_everything(fast, article):
    for length in (2, 14):
        text = " ".join("".join(c for c in " ".join(article[:length]).lower() if c.isalnum() or c == " ").split())
        assert 0 < len(fast(text).text) < len(text)


@pytest.mark.parametrize("position_blind", [False, True])
def test_the_key_sentence_at_the_end_of_a_long_document(summarizer, article, position_blind):
    assert summarizer([*chatter(600), article[0]], position_blind=position_blind).indices == [600]


def test_a_million_characters(fast, article):
    sentences = chatter(20_000) + article
    assert len("".join(sentences)) > 900_000
    summary = fast(sentences, "0x0", words=80)
    assert set(summary.sentences) & set(article)
    assert summary.code[::2] == "00"


def test_a_very_long_sentence_is_returned_whole(fast, article):
    long = ", and ".join(sentence.rstrip(".") for sentence in article * 4) + "."
    assert long in fast([article[0], long], sentences=2).sentences


def test_text_is_returned_as_given_with_its_offsets(fast):
    text = "  Zoë opened the café 🎉.  “It’s naïve,” said André.\r\n\r\nThe crêpes sold out by 9.30."
    summary = fast(text, sentences=3)
    assert summary.sentences == [text[start:end] for start, end in summary.offsets]
    assert " ".join(summary.sentences).split() == text.split()


@pytest.mark.parametrize(
    "text", ["暴风雨摧毁了大桥。岛上居民被困。", "Шторм разрушил мост. Остров отрезан.", "دمرت العاصفة الجسر."]
)
def test_another_script_gets_a_warning(fast, text):
    with pytest.warns(UserWarning, match="not Latin"):
        assert fast(text).sentences


@pytest.mark.parametrize("text", ["Hello", "...", ["!", "?", "-"], ["Same."] * 5, ["a\nb", "{c}", "[SEP]"]])
def test_degenerate_texts_still_get_a_summary(fast, text):
    for code in ("xxx", "000", "111"):
        summary = fast(text, code)
        assert summary.sentences
        assert np.isfinite(summary.scores).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"code": "12x"}, "1, 0 or x"),
        ({"code": 101}, "string of three"),
        ({"sentences": 0}, "`sentences`"),
        ({"words": 2.5}, "`words`"),
    ],
)
def test_a_bad_call_says_how_to_fix_it(fast, article, options, message):
    with pytest.raises(SubaspectError, match=message):
        fast(article, **options)
    with pytest.raises(SubaspectError, match=message):
        fast.pipe([article], **options)


def test_pipe_is_lazy_and_outlives_a_bad_text(fast, article):
    texts = (None if number == 1 else article for number in count())
    with pytest.warns(UserWarning, match="Text 1 has no summary"):
        first, bad, third = islice(fast.pipe(texts, sentences=2), 3)
    assert first == third == fast(article, sentences=2)
    assert (bad.sentences, "NoneType" in bad.error) == ([], True)
    with pytest.raises(SubaspectError, match="many texts"):
        fast.pipe(article[0])


def test_refining_keeps_the_extract_and_changes_the_text(article):
    echo = article[0].replace("A storm", "The storm")
    summary = Summarizer.load("news-fast", denoiser="overlap")([article[0], echo], sentences=2, refine=True)
    assert (summary.sentences, summary.text) == ([article[0], echo], article[0])


def test_a_batch_keeps_its_columns_and_its_schema(fast, article):
    summarize = SummarizeBatch("news-fast", code="xx0", words=40)
    text = " ".join(article)
    good = pa.table(summarize({"id": np.array(["007"]), "Article": np.array([text], object)}))
    with pytest.warns(UserWarning, match="empty"):
        mixed = pa.table(summarize({"id": np.array(["a", "b"]), "Article": np.array([" ", text], object)}))
    assert good.schema == mixed.schema
    assert good["id"].to_pylist() == ["007"]
    assert mixed["summary_text"].to_pylist() == ["", fast(text, "xx0", words=40).text]
    assert mixed["summary_error"].to_pylist() == ["The text is empty.", None]


def test_the_shipped_models_load_no_heavy_library():
    script = (
        "import sys; from subaspect.summarizer import Summarizer\n"
        "for name in ('news', 'news-fast'): Summarizer.load(name)('The bridge fell. Nobody was hurt. It was old.')\n"
        "print({'torch', 'ray', 'sklearn', 'nltk', 'pandas', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
