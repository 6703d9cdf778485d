import os
import string

import pytest


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a two-layer BERT with random weights, which spells words out letter by letter."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    characters = [*string.ascii_lowercase, *string.digits]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *characters]
    pieces += [f"##{character}" for character in characters]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary, model_max_length=512).save_pretrained(folder)
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(pieces), hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=64
    )
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session", autouse=True)
def private_home(tmp_path_factory):
    """Keeps Ray and the AWS clients on this machine, and away from the user's own clusters and credentials."""
    home = tmp_path_factory.mktemp("home")
    # Without this file a new Ray head asks the cloud metadata addresses where it runs, even with statistics off.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    variables = {
        "HF_HOME": os.environ.get("HF_HOME", os.path.expanduser("~/.cache/huggingface")),
        "HOME": str(home),
        "RAY_ADDRESS": "local",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_USAGE_STATS_REPORT_URL": "disabled",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Makes Ray take 127.0.0.1 as the node's address, on Linux too.
        "GLOO_SOCKET_IFNAME": "lo",
        "AWS_EC2_METADATA_DISABLED": "true",
        "NO_PROXY": ",".join(filter(None, ["127.0.0.1,localhost", os.environ.get("NO_PROXY")])),
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in variables.items():
            patch.setenv(name, value)
        yield home


@pytest.fixture(scope="session")
def local_ray(private_home):
    """One Ray for all the tests that need it."""
    import ray

    ray.init(num_cpus=2, num_gpus=0, include_dashboard=False, log_to_driver=False, object_store_memory=200_000_000)
    yield
    ray.shutdown()


@pytest.fixture
def without_ray(monkeypatch):
    """Does a pool's items in this process. Gives the list of (stage, key) that were done."""
    from subaspect.pipeline import cluster, pool

    done = []

    def run_pool(work, items, store, placement, wait):
        actor = pool.Actor(work, store, placement, "job", wait)
        for item in items:
            actor.do(item)
            done.append((work.name, item.key))
            yield item.key

    monkeypatch.setattr(cluster, "connect", lambda settings: None)
    monkeypatch.setattr(cluster, "place", lambda *_: cluster.Placement("cpu", 1, 0, 1, 1, 1))
    monkeypatch.setattr(cluster, "fit", lambda stage, placement, *_: placement)
    monkeypatch.setattr(pool, "run_pool", run_pool)
    monkeypatch.setattr(pool, "_limit_threads", lambda threads: None)
    return done
