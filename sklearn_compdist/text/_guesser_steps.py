"""Tag a sentence from left to right, and then parse it with a stack.

Each decision is made by a network with one hidden layer (after Chen and Manning, 2014). A feature
is one column of one token in focus, and its value picks a row of weights. The hidden layer is the
sum of these rows. The moves are those of the arc-hybrid system (Kuhlmann et al., 2011).

All arithmetic is on small integers, so the results are the same on every machine, compiled or not.
The training program takes the same steps with floats.
"""

import numpy as np
from numpy import uint64

from sklearn_compdist._kernels import kernel
from sklearn_compdist.text._guesser_words import (
    CAPITALISED,
    N_CLASSES,
    N_ENDINGS,
    N_SHAPES,
    N_VERB_LEVELS,
    N_WORDS,
    STOP,
)
from sklearn_compdist.text._tags import TAGS

# fmt: off
LABELS = (
    "ROOT", "acl", "acomp", "advcl", "advmod", "agent", "amod", "appos", "attr", "aux", "auxpass",
    "case", "cc", "ccomp", "compound", "conj", "csubj", "csubjpass", "dative", "dep", "det", "dobj",
    "expl", "intj", "mark", "meta", "neg", "nmod", "npadvmod", "nsubj", "nsubjpass", "nummod",
    "oprd", "parataxis", "pcomp", "pobj", "poss", "preconj", "predet", "prep", "prt", "punct",
    "quantmod", "relcl", "xcomp",
)
# fmt: on
N_TAGS, N_LABELS = len(TAGS), len(LABELS)
_PUNCT = TAGS.index("PUNCT")
_IS_VERB = np.isin(["", *TAGS], ["AUX", "VERB"])  # by the tag counted from 1
_PUNCT_LABEL = LABELS.index("punct")

# A token remembers which of these kinds of dependant it has, in one bit each.
_KINDS = (
    ("nsubj", "nsubjpass", "csubj", "csubjpass", "expl"),
    ("dobj", "pobj", "attr", "acomp", "ccomp", "pcomp"),
    ("aux",),
    ("auxpass",),
    ("mark",),
    ("cc",),
    ("det", "poss"),
)
_KIND_BITS = np.array(
    [sum(1 << bit for bit, kind in enumerate(_KINDS) if label in kind) for label in LABELS]
)

# The state is a table with a row for each token, between rows of zeros. These are its columns,
# each with its number of values. The first five describe the spelling.
MARGIN = 3
_FAR = 8  # Longer distances count as this.
_SIZES = {
    (WORD := 0): N_WORDS,
    (CLASS := 1): N_CLASSES,
    (ENDING := 2): N_ENDINGS,
    (VERB_LEVEL := 3): N_VERB_LEVELS,
    (SHAPE := 4): N_SHAPES,
    (TAG := 5): N_TAGS + 1,  # counted from 1
    (PLACE := 6): 5 * 5,  # how many tokens stand before it and after it, up to four each
    (LATER_VERB_LEVEL := 7): N_VERB_LEVELS,  # the highest in the rest of the sentence
    (TO_VERB := 8): _FAR + 1,  # the distance to the next verb, or 0 if none follows
    (GAP := 9): _FAR + 1,  # the distance to the next token that has no head yet
    (DEPENDANTS := 10): 1 << len(_KINDS),
    (FIRST_LABEL := 11): N_LABELS,  # of its outermost dependant to the left
    (FIRST_CLASS := 12): N_CLASSES,
    (LAST_LABEL := 13): N_LABELS,  # of its outermost dependant to the right
    (LAST_CLASS := 14): N_CLASSES,
    (GIVEN := 15): N_TAGS + 1,  # a tag that the caller has fixed, counted from 1
}
N_DESCRIBING, N_COLUMNS = 5, len(_SIZES)

# The columns that each network sees of each token in focus.
_TAGGER_SEES = (
    (TAG,),  # three tokens back
    (CLASS, TAG),
    (WORD, CLASS, SHAPE, TAG, GIVEN),
    (WORD, CLASS, ENDING, VERB_LEVEL, SHAPE, PLACE, LATER_VERB_LEVEL),  # the token to tag
    (WORD, CLASS, VERB_LEVEL, SHAPE, GIVEN),
    (CLASS, GIVEN),
    (CLASS,),  # three tokens ahead
    (CLASS,),  # the last verb or auxiliary so far
)
_PARSER_SEES = (
    (CLASS, TAG),  # the third token on the stack
    (WORD, CLASS, TAG, GIVEN, GAP, DEPENDANTS, FIRST_LABEL, LAST_LABEL),
    # the top of the stack
    (WORD, CLASS, TAG, GIVEN, GAP, DEPENDANTS, FIRST_LABEL, FIRST_CLASS, LAST_LABEL, LAST_CLASS),
    # the next token to read
    (WORD, CLASS, TAG, GIVEN, TO_VERB, DEPENDANTS, FIRST_LABEL, FIRST_CLASS),
    (CLASS, TAG),
    (CLASS, TAG),
    (TAG,),
)
N_IN_FOCUS = max(len(_TAGGER_SEES), len(_PARSER_SEES))
_TOKENS, _COLUMNS = np.array(
    [
        (token, column)
        for network in (_TAGGER_SEES, _PARSER_SEES)
        for token, columns in enumerate(network)
        for column in columns
    ]
).T.copy()
_FIRST_ROWS = np.cumsum([0, *(_SIZES[column] for column in _COLUMNS)])
N_ROWS, N_FEATURES = int(_FIRST_ROWS[-1]), len(_COLUMNS)
N_TAGGER_FEATURES = sum(map(len, _TAGGER_SEES))
WIDTH = 64

# The top of the stack takes the next token as its head (LEFT) or the token below it (RIGHT).
SHIFT, LEFT, RIGHT = range(3)
# The outputs are the tags, the moves, the labels of LEFT and the labels of RIGHT.
FIRST_MOVE = N_TAGS
N_OUTPUTS = FIRST_MOVE + 3 + 2 * N_LABELS


@kernel
def load_sentence(
    descriptions: np.ndarray, tokens: np.ndarray, given_tags: np.ndarray, state: np.ndarray
) -> int:
    """Fill the state with a sentence, and give the number of tokens before its final stops.

    Final stops, a capital at the start, and capitals throughout are hidden from the networks.
    """
    length = len(tokens)
    while length > 1 and descriptions[tokens[length - 1], SHAPE] == STOP:
        length -= 1
    has_small_letter = False
    for i in range(length):
        has_small_letter |= descriptions[tokens[i], 2 * N_DESCRIBING] != 0
    state[: length + 2 * MARGIN + 1] = 0
    later_verb_level = 0
    for i in range(length - 1, -1, -1):
        form, row = tokens[i], MARGIN + i
        is_lowered = not has_small_letter or (i == 0 and descriptions[form, SHAPE] == CAPITALISED)
        first = N_DESCRIBING if is_lowered else 0
        for column in range(N_DESCRIBING):
            state[row, column] = descriptions[form, first + column]
        state[row, GIVEN] = given_tags[i] + 1
        state[row, PLACE] = 5 * min(i, 4) + min(length - 1 - i, 4)
        state[row, LATER_VERB_LEVEL] = later_verb_level
        later_verb_level = max(later_verb_level, state[row, VERB_LEVEL])
    return length


@kernel(inline="always")
def focus_tagger(state: np.ndarray, row: int, focus: np.ndarray) -> None:
    """Move the focus on to the token in this row."""
    for i in range(2 * MARGIN + 1):
        focus[i] = row - MARGIN + i
    if row == MARGIN or _IS_VERB[state[row - 1, TAG]]:
        focus[2 * MARGIN + 1] = row - 1


@kernel(inline="always")
def note_verbs(state: np.ndarray, end: int) -> None:
    """Tell each tagged token how far the next verb is."""
    distance = 0
    for row in range(end - 1, MARGIN - 1, -1):
        state[row, TO_VERB] = distance
        if _IS_VERB[state[row, TAG]]:
            distance = 1
        elif 0 < distance < _FAR:
            distance += 1


@kernel(inline="always")
def focus_parser(
    state: np.ndarray, stack: np.ndarray, depth: int, front: int, focus: np.ndarray
) -> None:
    """Focus on the top of the stack, which is `stack[depth]`, and on the tokens from `front`."""
    for i in range(3):
        focus[2 - i] = stack[max(depth - i, 0)]  # The stack lies on a row of zeros.
    for i in range(4):
        focus[3 + i] = front + i
    state[focus[2], GAP] = min(front - focus[2], _FAR)
    if depth > 1:
        state[focus[1], GAP] = min(focus[2] - focus[1], _FAR)


@kernel(inline="always")
def attach(state: np.ndarray, dependant: int, head: int, label: int) -> None:
    state[head, DEPENDANTS] |= _KIND_BITS[label]
    state[head, FIRST_LABEL if dependant < head else LAST_LABEL] = label
    state[head, FIRST_CLASS if dependant < head else LAST_CLASS] = state[dependant, CLASS]


@kernel(inline="always")
def first_label(move: int) -> int:
    """The output for label 0 of a move."""
    return FIRST_MOVE + 3 + (move - LEFT) * N_LABELS


@kernel(inline="always")
def row_of(feature: int, state: np.ndarray, focus: np.ndarray) -> np.uint64:
    """The row of weights that a feature picks. Unsigned indices spare a test for negative ones."""
    at = uint64(feature)
    return uint64(_FIRST_ROWS[at] + state[uint64(focus[uint64(_TOKENS[at])]), uint64(_COLUMNS[at])])


@kernel(inline="always")
def activate(
    weights: np.ndarray,
    first: int,
    stop: int,
    state: np.ndarray,
    focus: np.ndarray,
    hidden: np.ndarray,
) -> None:
    """Compute the hidden layer from a range of features."""
    for unit in range(WIDTH):
        hidden[unit] = 0
    for feature in range(first, stop):
        row = row_of(feature, state, focus)
        for unit in range(WIDTH):
            hidden[unit] += weights[row, unit]
    for unit in range(WIDTH):
        hidden[unit] = max(hidden[unit], 0)


@kernel(inline="always")
def _score(outputs: np.ndarray, output: int, hidden: np.ndarray) -> np.int32:
    score = np.int32(0)
    for unit in range(WIDTH):
        score = np.int32(score + np.int32(outputs[output, unit]) * hidden[unit])
    return score


@kernel(inline="always")
def _best(outputs: np.ndarray, first: int, stop: int, hidden: np.ndarray) -> int:
    best, best_score = first, np.int32(-(2**31))
    for output in range(first, stop):
        score = _score(outputs, output, hidden)
        if score > best_score:
            best, best_score = output, score
    return best


@kernel(plain_seconds=lambda weights, outputs, descriptions, tokens, *_: 3e-3 * len(tokens))
def parse_sentences(
    weights: np.ndarray,
    outputs: np.ndarray,
    descriptions: np.ndarray,
    tokens: np.ndarray,
    given_tags: np.ndarray,
    bounds: np.ndarray,
    longest: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The tag, the offset to the head and the label of each token."""
    tags = np.zeros(len(tokens), np.uint8)
    heads = np.zeros(len(tokens), np.int32)
    labels = np.zeros(len(tokens), np.uint8)
    state = np.empty((longest + 2 * MARGIN + 1, N_COLUMNS), np.int32)
    stack = np.zeros(longest + 1, np.int64)
    focus = np.zeros(N_IN_FOCUS, np.int64)
    hidden = np.empty(WIDTH, np.int16)
    for sentence in range(len(bounds) - 1):
        start, stop = bounds[sentence], bounds[sentence + 1]
        end = MARGIN + load_sentence(
            descriptions, tokens[start:stop], given_tags[start:stop], state
        )
        offset = start - MARGIN  # from a row of the state to a token

        for row in range(MARGIN, end):
            focus_tagger(state, row, focus)
            tag = int(given_tags[offset + row])
            if tag < 0:
                activate(weights, 0, N_TAGGER_FEATURES, state, focus, hidden)
                tag = _best(outputs, 0, N_TAGS, hidden)
            tags[offset + row], state[row, TAG] = tag, tag + 1
        note_verbs(state, end)

        depth, front = 0, MARGIN
        while front < end or depth > 1:
            move = SHIFT
            if depth > 0:
                focus_parser(state, stack, depth, front, focus)
                activate(weights, N_TAGGER_FEATURES, N_FEATURES, state, focus, hidden)
                first, last = legal_moves(depth, front, end)
                move = _best(outputs, FIRST_MOVE + first, FIRST_MOVE + last + 1, hidden)
                move -= FIRST_MOVE
            if move == SHIFT:
                stack[depth + 1] = front
                depth, front = depth + 1, front + 1
            else:
                dependant, head = stack[depth], front if move == LEFT else stack[depth - 1]
                first = first_label(move)
                label = _best(outputs, first + 1, first + N_LABELS, hidden) - first  # never ROOT
                attach(state, dependant, head, label)
                heads[offset + dependant], labels[offset + dependant] = head - dependant, label
                depth -= 1

        for token in range(offset + end, stop):
            tags[token] = _PUNCT if given_tags[token] < 0 else given_tags[token]
            heads[token], labels[token] = offset + stack[1] - token, _PUNCT_LABEL
    return tags, heads, labels


@kernel(inline="always")
def legal_moves(depth: int, front: int, end: int) -> tuple[int, int]:
    """The first and the last move that can be made, given a token on the stack."""
    return SHIFT if front < end else RIGHT, RIGHT if depth > 1 else LEFT
