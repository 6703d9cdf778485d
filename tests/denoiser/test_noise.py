from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError
from rouge_score.rouge_scorer import RougeScorer

from subaspect.denoiser.noise import add_noise, closest
from subaspect.denoiser.noise_settings import NoiseSettings

ARTICLE = [
    "The harbour was quiet on Monday.",
    "A storm closed the ferry route for two days, the port said.",
    "Gulls sheltered under the pier.",
    "Engineers repaired the damaged ramp overnight.",
    "Tickets will be refunded.",
]
REFERENCE = ["Storm closes ferry route.", "The ramp was repaired overnight."]


def documents(count):
    return [{"id": str(i), "sentences": ARTICLE, "reference": REFERENCE} for i in range(count)]


def noise(count=40, seed=0, paraphrase=None, **options):
    return add_noise(documents(count), NoiseSettings(**options), seed, paraphrase)


def test_repeat_adds_a_summary_sentence_at_the_end():
    rows = noise(kind="repeat", distribution=[0, 1])
    assert {tuple(row["noisy"]) for row in rows} == {(*REFERENCE, sentence) for sentence in REFERENCE}
    assert all(row["origin"] == [0, 1, -1] for row in rows)


def test_replace_swaps_in_the_closest_article_sentence():
    rows = noise(kind="replace", distribution=[0, 1])
    assert {tuple(row["noisy"]) for row in rows} == {(ARTICLE[1], REFERENCE[1]), (REFERENCE[0], ARTICLE[3])}
    assert all(row["origin"] == [0, 1] for row in rows)


def test_extra_sentences_stand_in_the_articles_order():
    [row] = noise(1, kind="extra", copies=1, distribution=[0, 0, 0, 0, 0, 1])
    assert row["noisy"] == [ARTICLE[0], REFERENCE[0], *ARTICLE[1:3], REFERENCE[1], *ARTICLE[3:]]
    assert row["origin"] == [-1, 0, -1, -1, 1, -1, -1]


def test_only_extra_sentences_are_paraphrased():
    plain, reworded = noise(), noise(paraphrase=lambda sentences: [sentence.upper() for sentence in sentences])
    assert plain != reworded
    for before, after in zip(plain, reworded, strict=True):
        extra = [before["kind"] == "extra" and origin == -1 for origin in before["origin"]]
        assert after["noisy"] == [s.upper() if added else s for s, added in zip(before["noisy"], extra, strict=True)]


def test_an_empty_paraphrase_leaves_the_sentence():
    assert noise(paraphrase=lambda sentences: [" "] * len(sentences)) == noise()


def test_the_distribution_and_the_weights_are_followed():
    rows = noise(1000, distribution=[0.2, 0.5, 0.3], weights={"repeat": 3, "extra": 1})
    assert len(rows) == 3000
    assert Counter(row["origin"].count(-1) for row in rows) == pytest.approx({0: 600, 1: 1500, 2: 900}, abs=90)
    assert Counter(row["kind"] for row in rows) == pytest.approx({"repeat": 2250, "extra": 750}, abs=90)


def test_noise_depends_on_the_seed_and_the_id_alone():
    backwards = [row for document in documents(40)[::-1] for row in add_noise([document], NoiseSettings(), 0)]
    assert sorted(backwards, key=lambda row: (int(row["id"]), row["copy"])) == noise()
    assert noise(weights={"extra": 1, "replace": 1, "repeat": 1}) == noise()
    assert noise(seed=1) != noise()


WORDS = st.lists(st.sampled_from(["boat", "boats", "sails", "the", "red", "é", "."]), max_size=6)
TEXTS = st.lists(WORDS.map(" ".join), min_size=1, max_size=4)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(TEXTS, TEXTS)
def test_closest_has_the_highest_rouge_l_recall(article, reference):
    scorer = RougeScorer(["rougeL"], use_stemmer=True)
    recalls = [[scorer.score(target, sentence)["rougeL"].recall for sentence in article] for target in reference]
    assert closest(article, reference) == [row.index(max(row)) for row in recalls]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(TEXTS, TEXTS, st.integers(0, 99))
def test_origin_accounts_for_every_sentence(article, reference, seed):
    document = {"id": "a", "sentences": article, "reference": reference}
    for row in add_noise([document], NoiseSettings(distribution=[0.25, 0.25, 0, 0.25, 0, 0, 0.25]), seed):
        assert row["clean"] == reference
        assert [origin for origin in row["origin"] if origin >= 0] == list(range(len(reference)))
        for sentence, origin in zip(row["noisy"], row["origin"], strict=True):
            if origin < 0:
                assert sentence in (reference if row["kind"] == "repeat" else article)
            else:
                assert sentence == reference[origin] or (row["kind"] == "replace" and sentence in article)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"distribution": [0.5, 0.2]}, "add up to 1"),
        ({"distribution": []}, "add up to 1"),
        ({"distribution": [1.5, -0.5]}, "greater than or equal to 0"),
        ({"weights": {"repeat": 0}}, "above 0"),
        ({"weights": {"shuffle": 1}}, "repeat"),
    ],
)
def test_impossible_settings_are_refused(options, message):
    with pytest.raises(ValidationError, match=message):
        NoiseSettings(**options)
