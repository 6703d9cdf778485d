import numpy as np
import pytest

from subaspect.selector.furniture import penalties
from subaspect.selector.tokens import Tokens

FURNITURE = [
    "By Ann Example and Bo Sample, CNN.",
    "By Ann Example, transport correspondent.",
    "Ann Example contributed to this report.",
    "Click here for the latest on the Port Alder harbour bridge storm.",
    "Scroll down for video of the harbour bridge in Port Alder.",
    "The harbour bridge (pictured) was destroyed by the storm in Port Alder.",
    "the mayor ( left ) visits gull island after the storm destroyed the bridge.",
    "READ MORE: Storm destroys harbour bridge in Port Alder, cutting off Gull Island.",
    "Photo: The harbour bridge in Port Alder after Tuesday's storm.",
    "Follow us on Twitter for news of the storm.",
    "Storm destroys Port Alder harbour bridge, cutting off Gull Island",
    "Ten bridges that storms have destroyed, from Port Alder to Gull Island .",
    "Gull Island bridge.",
    '"It was there one minute and gone the next.',
]
STORY = [
    "By Tuesday evening, the bridge had gone.",
    "More than 3,000 people were cut off: the ferry was their only link.",
    "Video of the collapse was shared widely.",
    "Follow-up inspections found more cracks in the piers.",
    'The mayor said: "We will rebuild it."',
]


@pytest.mark.parametrize("line", FURNITURE + STORY)
def test_furniture_is_told_from_the_story(article, line):
    tokens = Tokens([*article, line])
    flags = penalties(tokens, tokens.grams(2)) > 0
    assert flags.tolist() == [False] * len(article) + [line in FURNITURE]


def test_furniture_stays_out_of_summaries(summarizer, article):
    for options in ({}, {"sentences": 6}, {"words": 150}, {"position_blind": True}):
        assert set(summarizer(FURNITURE[:-1] + article, **options).sentences) <= set(article)


def test_lines_from_one_template_are_furniture_but_copies_of_a_sentence_are_not(article):
    tokens = Tokens([f"Tide table {day} is printed on the back page." for day in range(9)] + article * 9)
    assert np.flatnonzero(penalties(tokens, tokens.grams(2))).tolist() == list(range(9))
