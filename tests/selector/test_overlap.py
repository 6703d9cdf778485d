import numpy as np
import pytest
from rouge_score.rouge_scorer import RougeScorer

from subaspect.selector.features import Features
from subaspect.selector.lexicon import Lexicon
from subaspect.selector.network import USES, Prediction
from subaspect.selector.overlap import ExpectedOverlap
from subaspect.selector.tokens import Tokens

REFERENCE = "Storms destroy the harbour bridge and a ferry will carry food to the island until the bridge is rebuilt"


@pytest.mark.parametrize("chosen", [[], [0], [0, 11], [1, 6, 12]])
def test_with_perfect_predictions_it_is_rouge(article, chosen):
    features, reference = Features(article, Lexicon.learn([article], 10)), Tokens([REFERENCE])
    unigrams = features.unigrams.counts_in(reference.grams(1))[:, None] > np.arange(USES)
    bigrams = features.bigrams.counts_in(reference.grams(2))[:, None] > 0
    prediction = Prediction(1e12 * unigrams, 1e12 * bigrams, None)
    flags = np.isin(np.arange(len(article)), chosen)[None]
    length = len(REFERENCE.split())
    alone, both = (
        ExpectedOverlap(features, prediction, length, 1, weight, np.zeros(len(article)))(flags)[0] for weight in (0, 1)
    )
    scorer = RougeScorer(["rouge1", "rouge2"], use_stemmer=True)
    for added in {1, 2, 6, 11} - set(chosen):
        scores = scorer.score(REFERENCE, " ".join(article[index] for index in [*chosen, added]))
        assert alone[added] == pytest.approx(scores["rouge1"].fmeasure, rel=1e-5)
        assert both[added] - alone[added] == pytest.approx(scores["rouge2"].fmeasure, rel=0.08, abs=1e-6)
