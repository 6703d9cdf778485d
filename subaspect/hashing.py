"""Stable hashes, for cache keys and for randomness that does not depend on the worker."""

import hashlib
import json
import random


def digest(*parts: object) -> str:
    """Hash JSON-like values to 20 hexadecimal digits, the same on every machine."""
    return hashlib.blake2b(json.dumps(parts, sort_keys=True).encode(), digest_size=10).hexdigest()


def seeded(*parts: object) -> random.Random:
    """A generator that depends on its arguments alone, such as the seed and a document's id."""
    return random.Random(digest(*parts))
