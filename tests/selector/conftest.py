import pytest

from subaspect.summarizer import Summarizer


@pytest.fixture(scope="session", params=["news", "news-fast"])
def summarizer(request):
    return Summarizer.load(request.param)


@pytest.fixture
def article():
    """A model-written story about an invented town."""
    return [
        "A storm destroyed the harbour bridge in Port Alder on Tuesday, cutting off 3,000 people on Gull Island.",
        "The council said a ferry would carry food and medicine to the island until the bridge is rebuilt.",
        "Nobody was hurt, but two lorries were swept into the sea.",
        "Engineers had warned in 2019 that the bridge's piers were cracked.",
        '"We didn\'t think it would go so quickly," said one resident, who watched from her kitchen.',
        "The island's only school will stay closed for the rest of the week.",
        "Rebuilding the bridge is expected to cost $40 million and take two years.",
        "The mayor asked the government for emergency money on Wednesday.",
        "Fishing boats (most of them small) were moved upriver before the storm arrived.",
        "A bakery on the quay gave away bread that it could not deliver.",
        "Forecasters expect calmer weather by the weekend.",
        "The ferry can carry 80 passengers and will cross to Gull Island six times a day.",
        "An inquiry will ask why the council put off repairs to the bridge.",
        "The last storm of this strength struck the coast in 1987.",
    ]
