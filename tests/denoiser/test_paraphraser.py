import random

import pytest
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from subaspect.denoiser.noise import add_noise
from subaspect.denoiser.noise_settings import NoiseSettings
from subaspect.denoiser.paraphraser import ParaphraserTask, load_paraphraser
from subaspect.denoiser.seq2seq.settings import Seq2SeqSettings
from subaspect.errors import SubaspectError
from subaspect.training.loop import fit
from subaspect.training.settings import TrainingSettings
from subaspect.training.task import Split

WORDS = ["boats", "gulls", "crews", "left", "met", "saw", "the", "old", "red", "pier", "ramp", "port"]


def documents(count, seed):
    """Each reference sentence is its source sentence without the attribution."""
    rng = random.Random(seed)
    claims = (" ".join(rng.sample(WORDS, rng.randint(2, 5))) for _ in range(count))
    return [
        {"sentences": ["no .", f"{claim} , police said ."], "reference": [f"{claim} .", "yes ."], "matches": [1, -1]}
        for claim in claims
    ]


def test_dropped_reference_sentences_make_no_pair():
    [row] = documents(1, 0)
    assert list(ParaphraserTask(Seq2SeqSettings()).pairs(row)) == [(row["sentences"][1:], row["reference"][:1])]


def test_a_trained_paraphraser_rewords_extra_noise():
    training = TrainingSettings(epochs=1, batch_size=8, learning_rate=0.02, decay=True, clip=1)
    task = ParaphraserTask(Seq2SeqSettings(embedding=24, hidden=24, training=training))
    model = fit(task, Split([lambda: documents(800, 0)]), Split([lambda: documents(8, 1)]))
    row = {"id": "a", "sentences": ["Gulls left the old Pier, police said."], "reference": ["Birds fly."]}
    [noisy] = add_noise([row], NoiseSettings(kind="extra", distribution=[0, 1], copies=1), 0, load_paraphraser(model))
    assert noisy["noisy"] == ["Birds fly.", "Gulls left the old Pier."]


@pytest.fixture(scope="module")
def pretrained(tmp_path_factory):
    """A random T5 that asks to be sampled from, loaded from a folder."""
    from transformers import PreTrainedTokenizerFast, T5Config, T5ForConditionalGeneration

    folder = tmp_path_factory.mktemp("t5")
    vocabulary = {word: i for i, word in enumerate(["<pad>", "</s>", "<unk>", *WORDS])}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    special = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, model_max_length=40, **special).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
    model = T5ForConditionalGeneration(T5Config(vocab_size=len(vocabulary), decoder_start_token_id=0, **sizes))
    model.generation_config.update(do_sample=True, suppress_tokens=[0, 1, 2])
    model.save_pretrained(folder)
    return load_paraphraser(str(folder))


def test_a_hugging_face_model_rewords_each_sentence_as_if_alone(pretrained):
    sentences = ["the old red boats left the port", "gulls", "crews saw the ramp"]
    reworded = pretrained(sentences)
    assert len(set(reworded) - set(sentences)) == 3
    assert reworded == [pretrained([sentence])[0] for sentence in sentences]
    assert pretrained([]) == []


def test_a_sentence_too_long_for_the_model_stays_whole(pretrained):
    assert pretrained(["gulls " * 50]) == ["gulls " * 50]


def test_a_folder_without_such_a_model_is_named(tiny_encoder):
    with pytest.raises(SubaspectError, match="sequence-to-sequence"):
        load_paraphraser(tiny_encoder)
