import pytest

from subaspect.metrics.repetition import repeat_rate, repetitions


def test_repeat_rate_is_the_mean_share_of_distinct_tokens_seen_elsewhere():
    assert repeat_rate(["the cat saw the dog .", "a dog ran ."]) == pytest.approx(100 * (2 / 5 + 2 / 4) / 2)


@pytest.mark.parametrize("sentences", [[], [""], ["one one one ."]])
def test_a_single_sentence_repeats_nothing(sentences):
    assert repeat_rate(sentences) == repetitions(sentences) == 0


def test_raw_text_counts_as_its_tokenized_form_does():
    raw = ["The mayor’s well-known plan costs 3.5 million.", "Critics, however, call the plan cheap."]
    cut = ["the mayor 's well-known plan costs 3.5 million .", "critics , however , call the plan cheap ."]
    assert repeat_rate(raw) == repeat_rate(cut) == pytest.approx(100 * 3 / 9 / 2 + 100 * 3 / 8 / 2)


def test_repetitions_need_over_four_fifths_of_the_words_in_one_sentence():
    assert repetitions(["a b c d e .", "x y", "A b c d e!"]) == 2
    assert repetitions(["a b c d e .", "a b c d f ."]) == 0
    assert repetitions(["a b c", "a b c d e f"]) == 1
    assert repetitions(["a b c d", "a b x y", "c d z w"]) == 0
