"""Lines that belong to the page and not to the story: bylines, captions, links and fragments.

They repeat the story's key words in few others, so expected overlap alone would welcome them.
"""

import re
from collections.abc import Sequence

import numpy as np

from subaspect.selector.tokens import END, normalize

_FEWEST_WORDS = 5
# Patterns see lower case, and allow for a space on either side of a mark.
_OPENING = re.compile(
    r"""\W*(?:
        (?:read|watch|see|related|more|also|photos?|pictures?|pictured|images?|video|gallery|caption|opinion
            |source|credit|published|updated|editor\ ?'s\ note)(?:\ \w+){0,2}\ ?[:|]
        | (?:follow|like)\ (?:us\b|@|.{1,40}\ on\ (?:twitter|facebook|instagram))
        | (?:copyright|\(\ ?c\ ?\))\ \d | last\ updated | sign\ up\ (?:for|to)\ our | subscribe\ to
        | share\ this | advertisement\W*$ | media\ playback
        | by\ (?:[^\s,]+\ ){1,6}?(?:,\ )?(?:for\ )?(?:cnn|bbc|reuters|mail\ ?online|daily\ ?mail|associated\ press)\b
        | by\ [^\s,]+\ [^\s,]+(?:\ and\ [^\s,]+\ [^\s,]+)?\ ?,[^,]{0,40}\b(?:correspondent|reporter|editor|writer)\W*$
    )""",
    re.VERBOSE,
)
_ANYWHERE = re.compile(
    r"""click\ here | scroll\ down | contributed\ to\ this\ (?:report|story|article) | all\ rights\ reserved
    | \(\ ?(?:pictured|file\ (?:photo|picture|image)|stock\ (?:photo|picture|image)|photo\ ?:|getty)
    | \(\ ?(?:far\ |second\ |from\ )*(?:left|right|cent(?:re|er)|above|below)\ ?\)""",
    re.VERBOSE,
)
_STOP = re.compile(r"""[.!?]["')\]\s]*$""")


def furniture(sentences: Sequence[str], lengths: np.ndarray) -> np.ndarray:
    """A flag for each sentence, given its length in words."""
    lines = [" ".join(line.split()) for line in normalize(sentences).split(END)[:-1]]
    flags = np.array([bool(_OPENING.match(line) or _ANYWHERE.search(line)) for line in lines])
    stopped = np.array([bool(_STOP.search(line[-12:])) for line in lines])
    if stopped.mean() > 0.7:  # Among punctuated sentences, a line without a stop is a heading or a label.
        flags |= ~stopped
    return flags | (lengths < _FEWEST_WORDS)
