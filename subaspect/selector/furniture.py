"""Lines that belong to the page and not to the story: bylines, captions, links, boilerplate and fragments.

They repeat the story's key words in few others, so expected overlap alone would welcome them.
"""

import re

import numpy as np

from subaspect.selector.tokens import END, Grams, Tokens

_FURNITURE = 3.0
_CUT_QUOTATION = 0.03
_FEWEST_WORDS = 5
# Patterns see lower case, and allow for a space on either side of a mark.
_OPENING = re.compile(
    r"""\W*(?:
        (?:read|watch|see|related|more|also|photos?|pictures?|pictured|images?|video|gallery|caption|opinion
            |source|credit|published|updated|editor\ ?'s\ note)(?:\ \w+){0,2}\ ?[:|]
        | (?:follow|like)\ (?:us\b|@|.{1,40}\ on\ (?:twitter|facebook|instagram))
        | (?:copyright|\(\ ?c\ ?\))\ \d | last\ updated | sign\ up\ (?:for|to)\ our | subscribe\ to
        | share\ this | advertisement\W*$ | media\ playback
        | by\ .{1,80}\b(?:cnn|bbc|reuters|mail\ ?online|daily\ ?mail|associated\ press)(?:\ \w+){0,2}\W*$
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


def penalties(tokens: Tokens, bigrams: Grams) -> np.ndarray:
    """What each sentence takes off a set's expected ROUGE. Furniture is chosen only if a count or a code demands it."""
    lines = [" ".join(line.split()) for line in tokens.text.split(END)[:-1]]
    flags = np.array([bool(_OPENING.match(line) or _ANYWHERE.search(line)) for line in lines])
    # A heading or a label has no stop, or one that a scraper added after a space, unless the whole text is so.
    for odd in (np.array([not _STOP.search(line[-12:]) for line in lines]), np.array([s[-2:] == " ." for s in lines])):
        if odd.mean() < 0.3:
            flags |= odd
    flags |= (tokens.lengths < _FEWEST_WORDS) | _from_a_template(tokens, bigrams)
    cut_quotation = np.array([line.count('"') % 2 for line in lines])
    return _FURNITURE * flags + _CUT_QUOTATION * cut_quotation


def _from_a_template(tokens: Tokens, bigrams: Grams) -> np.ndarray:
    """Sentences built largely of bigrams that many other sentences have. Copies of one sentence count once."""
    distinct = tokens.is_first_copy
    holders = np.bincount(bigrams.type, distinct[tokens.sentence] & (bigrams.repeat == 0)) * (bigrams.hashes != 0)
    stock = holders >= max(8, 0.03 * distinct.sum())
    return np.bincount(tokens.sentence, stock[bigrams.type]) > 0.4 * tokens.lengths
