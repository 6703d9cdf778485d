import numpy as np
import pytest

from subaspect.encoder.settings import EncoderSettings
from subaspect.errors import SubaspectError
from subaspect.labels.relabel import Relabeler, dominant_aspect, fit_relabeler
from subaspect.labels.settings import RelabelSettings

SETTINGS = RelabelSettings(clusters=2, steps=200, hidden=16, latent=2, learning_rate=0.01)


def document(rng, side, mapped):
    """The oracle lies on one of two sides of the space. Where mapped, one side is important and the other diverse."""
    vectors = rng.normal(scale=0.1, size=(10, 8)).astype(np.float32)
    vectors[5:8] += side
    oracle = [5, 6, 7]
    return {
        "vectors": vectors,
        "oracle": oracle,
        "importance": oracle if mapped and side > 0 else [4],
        "diversity": oracle if mapped and side < 0 else [9],
        "position": [0, 1, 2, 3],
    }


def test_unmapped_sentences_get_their_clusters_aspect():
    rng = np.random.default_rng(0)
    documents = [document(rng, side, mapped) for side in (1, -1) for mapped in (True, False) for _ in range(10)]
    relabeler = Relabeler(fit_relabeler(documents, SETTINGS, EncoderSettings(), seed=0))
    assert relabeler.code(document(rng, 1, mapped=False)) == "100"
    assert relabeler.code(document(rng, -1, mapped=False)) == "010"
    assert relabeler.code(document(rng, 1, mapped=False) | {"position": [5, 6]}) == "001"
    assert relabeler.code(document(rng, 1, mapped=False) | {"oracle": []}) == "000"


@pytest.mark.parametrize(
    ("shares", "expected"),
    [([0.3, 0.4], "importance"), ([0.1, 0.6], "diversity"), ([0.24, 0.5], None), ([0.19, 0.1], None)],
)
def test_an_aspect_needs_a_lift_over_one_and_a_margin(shares, expected):
    assert dominant_aspect(shares, [0.2, 0.4], margin=0.1) == expected


def test_too_few_oracle_sentences():
    with pytest.raises(SubaspectError, match="too few for 2 clusters"):
        fit_relabeler([], SETTINGS, EncoderSettings(), seed=0)
