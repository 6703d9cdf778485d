"""Holds a Ray cluster apart from the tests' own Ray. Each line read is `add NAME CPUS GPUS` or `remove NAME`."""

import os
import sys

from ray.cluster_utils import Cluster

if __name__ == "__main__":
    small = {"object_store_memory": 200_000_000, "node_ip_address": "127.0.0.1"}
    head = {"num_cpus": 0, "num_gpus": 0, "include_dashboard": False}
    cluster, nodes = Cluster(initialize_head=True, head_node_args=head | small), {}
    print("Address:", cluster.address, flush=True)
    for line in sys.stdin:
        verb, name, *amounts = line.split()
        if verb == "add":
            os.environ["DRILL_NODE"] = name
            nodes[name] = cluster.add_node(num_cpus=int(amounts[0]), num_gpus=int(amounts[1]), **small)
        else:
            cluster.remove_node(nodes.pop(name), allow_graceful=False)
        print("Done:", line, flush=True)
