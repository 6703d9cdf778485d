"""A warning for text that the English models and ROUGE cannot read."""

import unicodedata
import warnings
from collections import Counter
from collections.abc import Sequence

_SAMPLE = 2000


def warn_if_not_latin(text: str | Sequence[str]) -> None:
    """Warn if most letters are in another script. Python shows the warning once for each script."""
    whole = text if isinstance(text, str) else " ".join(text)
    if whole.isascii():
        return
    scripts: Counter[str] = Counter()
    for character, count in Counter(whole[:: len(whole) // _SAMPLE + 1]).items():
        if character.isalpha():
            scripts[unicodedata.name(character, "another").split()[0]] += count
    latin = scripts.pop("LATIN", 0)
    if scripts.total() > latin:
        script = scripts.most_common(1)[0][0]
        name = "Chinese or Japanese" if script in ("CJK", "HIRAGANA", "KATAKANA") else script.capitalize()
        warnings.warn(
            f"This text is mostly in {name} script, not Latin. The English models choose poorly from it, "
            "and ROUGE, which counts only a-z and 0-9, scores it near zero.",
            stacklevel=1,  # One place of origin, so that a corpus gives one warning.
        )
