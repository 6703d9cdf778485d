import json

import pytest


@pytest.fixture
def write_rows():
    def write(file, rows):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return file

    return write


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
    monkeypatch.setattr(cluster, "place", lambda *_: cluster.Placement("cpu", 1, 0, 1, 1, 1, None))
    monkeypatch.setattr(pool, "run_pool", run_pool)
    monkeypatch.setattr(pool, "_limit_threads", lambda threads: None)
    return done
