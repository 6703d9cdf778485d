import pytest

from subaspect.config import PRESETS, Settings, flattened
from subaspect.errors import SubaspectError


@pytest.mark.parametrize("preset", PRESETS)
def test_settings_survive_a_round_trip(preset):
    settings = Settings.load(preset)
    assert (
        Settings().updated(settings.model_dump(mode="json"))
        == settings
        == Settings().updated(dict(flattened(settings)))
    )


def test_pairs_override_the_file_which_overrides_the_preset(tmp_path):
    file = tmp_path / "settings.yaml"
    file.write_bytes("\ufeffseed: 3\r\nrelabel:\r\n  lambda: 0.5\r\nencoder.layer: 4\r\nnoise:\r\n".encode())
    settings = Settings.load("paper", file, ["seed=7", "selector.paper.training.learning_rate=1e-5"])
    assert (settings.seed, settings.relabel.penalty, settings.encoder.layer) == (7, 0.5, 4)
    assert settings.selector.paper.training.learning_rate == 1e-5
    assert settings.selector.paper.training.batch_size == 64


def test_one_key_of_a_group_leaves_the_groups_other_defaults():
    settings = Settings.load(pairs=["resources.selector.cpus=2", "noise.weights.extra=3"])
    assert settings.resources.selector.max_workers == 1
    assert settings.noise.weights == {"repeat": 1, "replace": 1, "extra": 3}


@pytest.mark.parametrize(
    ("pair", "message"),
    [
        ("encoder.modle=x", "Did you mean 'encoder.model'"),
        ("lambda=0.1", "Did you mean 'relabel.lambda'"),
        ("seed", "key=value"),
        ("encoder=bert", "group of settings"),
        ("relabel.lambda=-1", "relabel.lambda"),
        ("relabel.lambda=.nan", "relabel.lambda"),
        ("resources.encode.device=tpu", "'auto', 'cpu' or 'cuda'"),
        ("noise.weights.other=1", "noise.weights"),
    ],
)
def test_bad_settings_are_refused_by_name(pair, message):
    with pytest.raises(SubaspectError, match=message):
        Settings.load(pairs=[pair])


@pytest.mark.parametrize("content", ["a: [", "- 1", "seed=3"])
def test_a_broken_file_is_named(content, tmp_path):
    (tmp_path / "bad.yaml").write_text(content)
    with pytest.raises(SubaspectError, match="bad.yaml"):
        Settings.load(file=tmp_path / "bad.yaml")


def test_an_encoders_folder_is_made_absolute(tiny_encoder, monkeypatch):
    monkeypatch.chdir(tiny_encoder)
    assert Settings.load(pairs=["encoder.model=."]).encoder.model == tiny_encoder
