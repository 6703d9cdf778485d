import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer
from rouge_score.tokenizers import DefaultTokenizer

from subaspect.metrics.rouge import lcs_length, rouge, rouge_scores, tokens

SCORER = RougeScorer(["rouge1", "rouge2", "rougeLsum", "rougeL"], use_stemmer=True)
# Few distinct words make many ties between subsequences, which is where implementations differ.
WORDS = st.sampled_from(["a", "b", "c", "d", "Running", "runs", "skies", "U.S.", "3.5", "café", "don't", ",", "\n"])
SENTENCE = st.lists(WORDS, max_size=14).map(" ".join)
SUMMARY = st.lists(SENTENCE, max_size=4)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(SUMMARY, SUMMARY)
def test_scores_equal_rouge_score(summary, reference):
    *expected, _ = SCORER.score("\n".join(reference), "\n".join(summary)).values()
    for ours, theirs in zip(rouge_scores(summary, reference), expected, strict=True):
        assert ours == pytest.approx([100 * value for value in theirs])
    assert rouge(summary, reference) == pytest.approx([100 * score.fmeasure for score in expected])


@settings(max_examples=100, derandomize=True, deadline=None)
@given(SENTENCE, SENTENCE)
def test_tokens_and_lcs_equal_rouge_score(first, second):
    assert tokens(first) == DefaultTokenizer(use_stemmer=True).tokenize(first)
    recall = SCORER.score(first, second)["rougeL"].recall
    assert lcs_length(tokens(first), tokens(second)) == round(recall * len(tokens(first)))


def test_sentences_longer_than_a_machine_word():
    summary, reference = (" ".join(f"w{i * i % modulus}" for i in range(200)) for modulus in (17, 23))
    assert rouge([summary], [reference])[2] == pytest.approx(100 * SCORER.score(reference, summary)["rougeLsum"][2])


def test_another_script_is_warned_of():
    text = ["Городской совет закрыл старый мост на ремонт до конца лета."]
    with pytest.warns(UserWarning, match="Latin"):
        assert rouge(text, text) == (0, 0, 0)
