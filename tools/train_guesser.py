"""Train the tagger and parser behind `sklearn_compdist.text.guess_parse`.

    python -m tools.train_guesser parsed/

`parsed/` holds CoNLL-U files with lemmas, universal tags and spaCy's English dependency labels.
The program clusters their words, cuts examples from their sentences, and makes one pass of
stochastic gradient descent. The parser learns from the tagger's guesses and from the states that
its own mistakes lead to, with the dynamic oracle of Goldberg and Nivre (2013).

The model in the package was made with the defaults, from 66 million tokens of Wikipedia, Europarl,
the Open American National Corpus and Wikinews, model-labelled by spaCy's en_core_web_sm 3.8. That
takes about two minutes on one core. The figures printed are on examples before they are learnt.
"""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path

import numpy as np
from numba import njit

from sklearn_compdist.text import _guesser_steps as steps
from sklearn_compdist.text import _guesser_words as words
from sklearn_compdist.text._guesser import MODEL_PATH, Guesser
from sklearn_compdist.text._guesser_steps import (
    FIRST_MOVE,
    LEFT,
    MARGIN,
    N_DESCRIBING,
    N_FEATURES,
    N_LABELS,
    N_TAGGER_FEATURES,
    N_TAGS,
    RIGHT,
    SHAPE,
    SHIFT,
    WIDTH,
)
from tools.guesser_examples import (
    CAPITALISED,
    HYPHENATED,
    LOWERED,
    MAX_LENGTH,
    Examples,
    draw_examples,
)
from tools.guesser_table import build_table
from tools.treebank import read_treebank

N_EXAMPLES = 4_000_000
LEARNING_RATE = 0.03  # at the start. It falls evenly to nothing.
OUTPUT_RATE = 0.1  # as a share of that, since every step changes the outputs
N_ROUNDS = 100


def train(table: words.WordTable, spellings: list[str], examples: Examples, seed: int) -> Guesser:
    descriptions = _describe(table, spellings)
    tokens = examples.forms + len(spellings) * examples.writing.astype(np.int32)
    rng = np.random.default_rng(seed)
    weights = rng.normal(0, 0.01, (steps.N_ROWS, WIDTH)).astype(np.float32)
    outputs = rng.normal(0, 0.15, (steps.N_OUTPUTS, WIDTH)).astype(np.float32)
    visits = np.ones(steps.N_ROWS, np.int64)
    # In some examples, some of the tags are given.
    chances = rng.choice(np.float32([0, 0.4, 1]), len(examples.order), p=[0.85, 0.1, 0.05])
    is_given = rng.random(len(tokens), np.float32) < np.repeat(chances, np.diff(examples.bounds))
    given_tags = np.where(is_given, examples.tags.astype(np.int8), -1)
    gold = examples.tags, examples.heads, examples.labels, given_tags
    for done, order in enumerate(np.array_split(examples.order, N_ROUNDS)):
        rate = np.float32(LEARNING_RATE * (1 - done / N_ROUNDS))
        # Rows that are seldom picked take longer steps.
        boosts = ((0.05 * visits.max() / visits) ** 0.3).clip(max=6).astype(np.float32)
        n_tokens, *right = _learn(
            (weights, boosts, visits),
            outputs,
            descriptions,
            tokens,
            gold,
            examples.bounds,
            order,
            rate,
        )
        if done % 10 == 9:
            tags, heads, arcs = np.array(right) / max(n_tokens, 1)
            print(f"{done + 1:3}%  tags {tags:.3f}  heads {heads:.3f}  with labels {arcs:.3f}")
    return Guesser(table, _quantise(weights, np.int8), _quantise(outputs, np.int16))


def _describe(table: words.WordTable, spellings: list[str]) -> np.ndarray:
    """The descriptions of all spellings, once for each way of writing them."""
    ways = np.tile(np.array([table.describe(form) for form in spellings], np.int16), (4, 1, 1))
    ways[LOWERED, :, :N_DESCRIBING] = ways[LOWERED, :, N_DESCRIBING:-1]
    ways[CAPITALISED, ways[CAPITALISED, :, SHAPE] == words.LOWER, SHAPE] = words.CAPITALISED
    ways[HYPHENATED, :, SHAPE] = ways[HYPHENATED, :, N_DESCRIBING + SHAPE] = words.HYPHENATED
    return np.concatenate(ways)


def _quantise(weights: np.ndarray, dtype: type) -> np.ndarray:
    """Scaling a whole layer changes no decision, since the networks have no biases."""
    largest = np.quantile(np.abs(weights), 0.99995)  # A few outliers would leave few levels.
    return np.rint(weights * (127 / largest)).clip(-127, 127).astype(dtype)


@njit(fastmath=True)
def _learn(
    rows: tuple[np.ndarray, np.ndarray, np.ndarray],  # each row's weights, boost and visits
    outputs: np.ndarray,
    descriptions: np.ndarray,
    tokens: np.ndarray,
    gold: tuple[np.ndarray, ...],
    bounds: np.ndarray,
    order: np.ndarray,
    rate: np.float32,
) -> tuple[int, int, int, int]:
    """Learn from some examples. Count their tokens, and the right tags, heads and whole arcs."""
    weights, (tags, heads, labels, given_tags) = rows[0], gold
    state = np.empty((MAX_LENGTH + 2 * MARGIN + 1, steps.N_COLUMNS), np.int32)
    stack, gold_heads = np.zeros(MAX_LENGTH + 1, np.int64), np.zeros(len(state), np.int64)
    focus, costs = np.zeros(steps.N_IN_FOCUS, np.int64), np.zeros(3, np.int64)
    hidden, change = np.zeros(WIDTH, np.float32), np.zeros(WIDTH, np.float32)
    odds = np.zeros(steps.N_OUTPUTS, np.float32)
    n_tokens = n_tags = n_heads = n_arcs = 0
    for example in order:
        start, stop = bounds[example], bounds[example + 1]
        given = given_tags[start:stop]
        end = MARGIN + steps.load_sentence(descriptions, tokens[start:stop], given, state)
        offset = start - MARGIN
        n_tokens += end - MARGIN

        for row in range(MARGIN, end):
            steps.focus_tagger(state, row, focus)
            steps.activate(weights, 0, N_TAGGER_FEATURES, state, focus, hidden)
            tag = _predict(outputs, 0, N_TAGS, hidden, odds)
            if _correct(outputs, 0, N_TAGS, tags[offset + row], hidden, odds, rate, change):
                _update(rows, 0, N_TAGGER_FEATURES, state, focus, hidden, change)
            n_tags += tag == tags[offset + row]
            state[row, steps.TAG] = state[row, steps.GIVEN] or tag + 1
            gold_heads[row] = row + heads[offset + row] if heads[offset + row] else -1
        steps.note_verbs(state, end)

        depth, front = 0, MARGIN
        while front < end or depth > 1:
            move = SHIFT
            if depth > 0:
                steps.focus_parser(state, stack, depth, front, focus)
                steps.activate(weights, N_TAGGER_FEATURES, N_FEATURES, state, focus, hidden)
                first, last = steps.legal_moves(depth, front, end)
                low, high = FIRST_MOVE + first, FIRST_MOVE + last + 1
                move = _predict(outputs, low, high, hidden, odds) - FIRST_MOVE
                _count_costs(gold_heads, stack, depth, front, end, costs)
                best = move  # the likeliest of the moves that lose the fewest right arcs
                for other in range(first, last + 1):
                    is_likelier = odds[FIRST_MOVE + other] > odds[FIRST_MOVE + best]
                    if costs[other] < costs[best] or (costs[other] == costs[best] and is_likelier):
                        best = other
                is_changed = _correct(
                    outputs, low, high, FIRST_MOVE + best, hidden, odds, rate, change
                )
                dependant, head = stack[depth], front if move == LEFT else stack[depth - 1]
                if move != SHIFT:
                    zero = steps.first_label(move)
                    low, high = zero + 1, zero + N_LABELS
                    label = _predict(outputs, low, high, hidden, odds) - zero
                    right_label = labels[offset + dependant]
                    if gold_heads[dependant] == head and right_label:
                        n_heads, n_arcs = n_heads + 1, n_arcs + (label == right_label)
                        is_changed |= _correct(
                            outputs, low, high, zero + right_label, hidden, odds, rate, change
                        )
                if is_changed:
                    _update(rows, N_TAGGER_FEATURES, N_FEATURES, state, focus, hidden, change)
            if move == SHIFT:
                stack[depth + 1] = front
                depth, front = depth + 1, front + 1
            else:
                steps.attach(state, dependant, head, label)
                depth -= 1
        if depth and gold_heads[stack[1]] < 0:
            n_heads, n_arcs = n_heads + 1, n_arcs + 1
    return n_tokens, n_tags, n_heads, n_arcs


@njit(inline="always")
def _count_costs(
    gold_heads: np.ndarray, stack: np.ndarray, depth: int, front: int, end: int, costs: np.ndarray
) -> None:
    """How many right arcs each move would put out of reach. The root's head is -1."""
    top, below = stack[depth], stack[depth - 1]
    head, orphans = gold_heads[top], 0
    for row in range(front, end):
        orphans += gold_heads[row] == top
    costs[LEFT] = orphans + (head == below or head > front or (head < 0 and depth == 1))
    costs[RIGHT] = orphans + (head >= front)
    costs[SHIFT] = gold_heads[front] < 0
    for i in range(1, depth + 1):
        costs[SHIFT] += gold_heads[stack[i]] == front
        costs[SHIFT] += i < depth and gold_heads[front] == stack[i]


@njit(inline="always")
def _predict(outputs: np.ndarray, low: int, high: int, hidden: np.ndarray, odds: np.ndarray) -> int:
    """The best of a range of outputs. `odds` gets each one's probability against the best."""
    best = low
    for output in range(low, high):
        score = np.float32(0)
        for unit in range(WIDTH):
            score += outputs[output, unit] * hidden[unit]
        odds[output] = score
        if score > odds[best]:
            best = output
    top = odds[best]
    for output in range(low, high):
        odds[output] = np.exp(odds[output] - top) if odds[output] - top > -7 else 0
    return best


@njit(inline="always")
def _correct(
    outputs: np.ndarray,
    low: int,
    high: int,
    right: int,
    hidden: np.ndarray,
    odds: np.ndarray,
    rate: np.float32,
    change: np.ndarray,
) -> bool:
    """Take a step on the log loss, unless it is tiny. Add the hidden layer's step to `change`."""
    total = np.float32(0)
    for output in range(low, high):
        total += odds[output]
    if odds[right] > 0.995 * total:
        return False
    for output in range(low, high):
        step = rate * (np.float32(output == right) - odds[output] / total)
        if step != 0:
            for unit in range(WIDTH):
                change[unit] += step * outputs[output, unit]
                outputs[output, unit] += np.float32(OUTPUT_RATE) * step * hidden[unit]
    return True


@njit(inline="always")
def _update(
    rows: tuple[np.ndarray, np.ndarray, np.ndarray],
    first: int,
    stop: int,
    state: np.ndarray,
    focus: np.ndarray,
    hidden: np.ndarray,
    change: np.ndarray,
) -> None:
    """Pass the change of the hidden layer on to the rows that made it, and clear it."""
    weights, boosts, visits = rows
    for unit in range(WIDTH):
        change[unit] *= hidden[unit] > 0
    for feature in range(first, stop):
        row = steps.row_of(feature, state, focus)
        visits[row] += 1
        boost = boosts[row]
        for unit in range(WIDTH):
            weights[row, unit] += boost * change[unit]
    change[:] = 0


def main() -> None:
    parser = ArgumentParser(
        prog="python -m tools.train_guesser",
        description=__doc__,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("parsed", type=Path, help="a folder of CoNLL-U files")
    parser.add_argument("--output", type=Path, default=MODEL_PATH, help="default: the package's")
    parser.add_argument("--examples", type=int, default=N_EXAMPLES, help="default: %(default)s")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    treebank = read_treebank(arguments.parsed)
    table = build_table(treebank, arguments.seed)
    examples = draw_examples(treebank, arguments.examples, arguments.seed)
    train(table, treebank.spellings, examples, arguments.seed).save(arguments.output)


if __name__ == "__main__":
    main()
