from pathlib import Path

import yaml
from ray.autoscaler._private.util import prepare_config, validate_config

ROOT = Path(__file__).parents[2]


def test_the_cluster_file_fits_rays_schema_and_overrides_its_unsafe_defaults():
    config = prepare_config(yaml.safe_load((ROOT / "cluster.yaml").read_text()))
    validate_config(config)
    assert "--dashboard-host=127.0.0.1" in config["head_start_ray_commands"][-1]
    assert all(node["node_config"]["SecurityGroupIds"] for node in config["available_node_types"].values())
    assert not config["provider"]["cache_stopped_nodes"]
    assert all("IamInstanceProfile" in node["node_config"] for node in config["available_node_types"].values())
    assert all(node.get("min_workers", 0) == 0 for node in config["available_node_types"].values())
    assert "scripts/constraints.txt" in " ".join(config["worker_setup_commands"])
