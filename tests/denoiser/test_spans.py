import re

import pytest

from subaspect.denoiser.edits import Edit
from subaspect.denoiser.spans import candidates, first_names
from subaspect.denoiser.stutter import stutters
from subaspect.denoiser.tokens import tokenize


def shortened(sentence):
    return {Edit.cut(sentence, set(span)).text for span in candidates(tokenize(sentence))}


@pytest.mark.parametrize(
    "marked",
    [
        "<Oslo, Norway (CNN) -- >The ferry was towed to port.",
        "<(CNN)>The ferry was towed to port.",
        "<LEEDS (Wire Desk) — >The ferry was towed to port.",
        "The ferry drifted 40 kilometres< (25 miles)> down the coast.",
        "The ferry was towed to port<, the coast guard said>.",
        "The ferry was towed to port<, said port officials>.",
        "The ferry was towed to port<, according to a statement>.",
        "The ferry was towed to Bergen<, where divers will inspect it>.",
        "The ferry struck the harbour wall<, spilling a little fuel>.",
        "The ferry was towed to port< after it lost both engines>.",
        "The ferry was towed to port< and will be sold for scrap>.",
        "The ferry was towed to port<—its third rescue this year>.",
        "The ferry was towed to port< - which took nine hours>.",
        "The ferry was towed to port< on Monday night>.",
        "The captain<, 52, of Bergen,> was praised by the crew.",
        "The ferry<, which was built in 1990,> has been sold.",
        "The crew thanked the captain<, 52,> in a short letter.",
        "The ferry was sold to a firm in the U.S.<, the company said.>",
        "The ferry was sold to a Danish firm< in 2019>.",
        "The ferry struck a pier< at the naval base> on Monday.",
        "Bergen earned a narrow win< over Oslo>.",
        "The ferry has< also> lost its licence to sail.",
        "A tug made the< dramatic> rescue in high seas.",
        "The owner admitted< that> the ferry was too old.",
        "<Ferry captain >Jo Smith was praised by the crew.",
        "<Stranded: >The ferry is adrift off the coast.",
        "Police said the captain<, who is 52,> was not to blame.",
        "The captain, 52<, of Bergen>, was praised by the crew.",
        "The ferry was towed to port< and its owner was fined>.",
        "The ferry was towed to port< in a bid to save its cargo>.",
        "The ferry was towed to port<, followed by two tugs>.",
        "The ferry was sold to Nordic Lines<, the firm that built it>.",
        "The ferry was towed to Bergen<, where it will unload cars, vans and lorries>.",
        "The ferry left the port< as its owner faces new charges>.",
        "Bergen leads the yacht race< after a fast first leg>.",
        "The ferry is safe to sail< following a long refit>, its owner said.",
        "the ferry was towed to port< , the coast guard said> .",
        "the ferry drifted 40 kilometres< -lrb- 25 miles -rrb-> down the coast .",
    ],
)
def test_the_marked_span_can_go(marked):
    assert re.sub("<.*>", "", marked) in shortened(re.sub("[<>]", "", marked))


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The Associated Press (AP) reported the wreck.", "The Associated Press reported the wreck."),
        ("Australian Federal Police (AFP) arrested its owner.", "Australian Federal Police arrested its owner."),
        ("However, the ferry was towed to port.", "The ferry was towed to port."),
        ("But iPhones were lost with the luggage.", "iPhones were lost with the luggage."),
        ("however , the ferry was towed to port .", "the ferry was towed to port ."),
        ('The ferry was towed to port, its hull "a wreck," officials said.', None),
        ('The owner sold the ferry for scrap, calling it "a wreck."', "The owner sold the ferry for scrap."),
        ("The ferry—built in 1990—was sold for scrap.", "The ferry was sold for scrap."),
    ],
)
def test_a_cut_repairs_only_what_it_breaks(sentence, expected):
    assert shortened(sentence) == ({expected} if expected else set())


def test_a_sentence_gets_a_capital_when_its_opening_goes_with_a_dateline():
    assert "The ferry was towed to port." in shortened("(CNN) However, the ferry was towed to port.")


def test_a_name_is_shortened_only_when_it_is_repeated_and_the_text_has_its_short_form():
    summary = ["Jo Smith joined West Ham.", "West Ham thanked Jo Smith.", "The Jo Smith Trust was set up."]
    assert list(first_names(list(map(tokenize, summary)), ["Smith said so."])) == [(1, 3)]


@pytest.mark.parametrize(
    "sentence",
    [
        "The ferry was towed to port, which was not planned.",
        "The ferry did not sink because its hull was strong.",
        "The ferry will sail again in May, if the owner agrees.",
        "The ferry was thought to be lost, but it turned up in Bergen.",
        '"It was a very long way home," an official said.',
        "We were lucky to get home, an official said.",
        'The captain said: "It was a long night, which ended well."',
        "The ferry is the safest in the world, its owner said.",
        "The ferry will be sold in May -- barring a late offer.",
        "According to the defence lawyer, the victim attacked first.",
        "In the end the prosecutors went after the ferry's owner.",
        "The new ferry's hull was modelled after a Viking longship.",
        "The owner was hiding the ferry's faults, the lawsuit claims.",
        "When the ferry was towed to port, the captain said nothing.",
        "The ferry was found three days after it left the port.",
        "A ferry towed to port after a storm has been sold.",
        "The ferry carried cars, lorries, a bus and a crane.",
        "Each passenger may bring their friend(s) on board.",
        "The ferry will not sail on Monday.",
        "The ferry was due in port on Monday, 5 May.",
        "The ferry is the safest afloat, its owner told reporters.",
        "The owner faces claims of neglect, which he denies.",
        "The crew will be paid after they sign the new contract.",
        "The owner said firms in the port rely on the ferry.",
        "The next sailing will be held on Monday.",
        "The owner spoke to the Mail on Sunday.",
        "The yard sold forty ferries last year.",
        "The crew put the cargo in the hold.",
        "The yard built the largest ferry in Norway.",
        "The captain met the crew at St. Olav's pier.",
        "The ferry company had a superb season.",
        "The ferry was sunk by an incredible wave.",
        "The next ferry to Bergen is later this week.",
        "The owner believes the captain and the mate were drunk.",
        "The ferry hit a rock, lost a propeller and drifted to the shore.",
        "The owner described the ferry as a wreck that sank twice.",
        "The captain is the only sailor who was aboard.",
        "The ferry had a hit-and-run crash with a yacht.",
        "Regulators have banned the popular cough medicine in children.",
        "The court convicted the former captain in absentia.",
        "The new law makes such ferries illegal in Texas.",
    ],
)
def test_nothing_can_go(sentence):
    assert shortened(sentence) == set()


@pytest.mark.parametrize(
    "marked",
    [
        "The ferry was towed to port< to port> by a tug.",
        "He was charged with theft of a boat< and theft of a boat>.",
        "It calls at the north pier<, the north pier, the north pier>.",
        "It was towed to< the> the port by Jo Smith< and Jo Smith>.",
        "The ferry sails from New York, New York.",
        "It sank again and again.",
        "The captain had had enough.",
        "They won 6-4 6-4.",
        "The ratio was 2 to 1 to 1.",
        "They met the harbour master and the harbour master's son.",
    ],
)
def test_only_a_phrase_said_twice_by_mistake_goes(marked):
    sentence = re.sub("[<>]", "", marked)
    assert Edit.cut(sentence, stutters(tokenize(sentence))).text == re.sub("<.*?>", "", marked)


def test_tokens_ignore_case_and_tokenization():
    typed = "“We can’t, and cannot,” O’Neill’s 33-year-old son said (at 3.45) — twice."
    tokenized = "`` we ca n't , and can not , '' o'neill 's 33 - year - old son said -lrb- at 3.45 -rrb- -- twice ."
    assert tokenize(typed) == tokenize(tokenized) == tokenize(typed.upper())
