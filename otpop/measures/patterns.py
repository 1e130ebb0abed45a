"""Language patterns: each input's most probable output, and how patterns fare over generations."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from otpop.arrays import Bools, Floats, Ints
from otpop.grammar.tableaux import Tableaux
from otpop.measures.intervals import median_interval, percentile_interval, share_interval

_TIE = 1e-9
_BATCHES, _RESAMPLES = 500, 1000  # of replicates, for the bootstrap


def winners(tableaux: Tableaux, languages: Floats, threshold: float) -> tuple[Ints, Floats]:
    """For each language and input, the row of its most probable output, and that probability.

    The row is -1 if two outputs tie, or if the probability is not above the threshold.
    """
    forms, starts = tableaux.form_totals(languages), tableaux.starts[:-1]
    top = np.maximum.reduceat(forms, starts, axis=-1)
    best = forms >= top[..., tableaux.tableau_of] - _TIE
    rows = np.minimum.reduceat(np.where(best, np.arange(forms.shape[-1]), 2**31 - 1), starts, -1)
    alone = tableaux.totals(best.astype(np.int32)) == tableaux.parse_counts[rows]
    return np.where(alone & (top > threshold + _TIE), rows, -1).astype(np.int32), top


def frequencies(labels: Ints, counted: Bools, patterns: int) -> Floats:
    """The share of each pattern among the counted labels. Replicates are on the first axis."""
    counts = _tally(labels, counted, patterns)
    return share_interval(counts, counts.sum(axis=1, keepdims=True))


def fates(labels: Ints, counted: Bools, patterns: int) -> dict[str, Any]:
    """What becomes of patterns. The axes are replicate, generation (from 0) and node.

    A negative label is that of a vacant node, which is not `counted` and hands nothing on.
    """
    lived, labels = labels >= 0, labels.clip(0)
    start, generations = labels[:, 0], range(labels.shape[1])
    founded, succeeds = counted & lived[:, :1], counted[:, 1:] & lived[:, :-1]
    before, after = labels[:, :-1], labels[:, 1:]

    def kept(g: int) -> Floats:
        hits = _tally(start, founded[:, g] & (labels[:, g] == start), patterns)
        return share_interval(hits, _tally(start, founded[:, g], patterns))

    def moves(old: Ints, new: Ints, among: Bools) -> Floats:
        return np.array([frequencies(new, among & (old == p), patterns) for p in range(patterns)])

    return {
        "frequency": (
            ("generation", "pattern", "estimate"),
            [frequencies(labels[:, g], counted[:, g], patterns) for g in generations],
        ),
        "stability": (("generation", "pattern", "estimate"), list(map(kept, generations))),
        "outcome": (
            ("pattern", "becomes", "estimate"),
            moves(start, labels[:, -1], founded[:, -1]),
        ),
        "transition": (("pattern", "becomes", "estimate"), moves(before, after, succeeds)),
        "stationary": (
            ("pattern", "estimate"),
            _stationary(before, after, succeeds, patterns),
        ),
    }


def consensus(labels: Ints, counted: Bools, quorum: float) -> dict[str, Any]:
    """When a quorum of a replicate first has one pattern; a negative label is none."""
    ordered = np.sort(np.where(counted, labels, -1), axis=-1)
    needed = np.ceil(quorum * counted.sum(axis=-1, keepdims=True) - _TIE).astype(int).clip(1)
    ends = np.arange(labels.shape[-1]) + needed - 1
    last = np.take_along_axis(ordered, ends.clip(max=labels.shape[-1] - 1), axis=-1)
    agreed = ((ordered == last) & (ordered >= 0) & (ends < labels.shape[-1])).any(axis=-1)
    times = np.where(agreed.any(axis=1), agreed.argmax(axis=1), np.inf)
    reached = times[:, None] <= np.arange(labels.shape[1])
    return {
        "consensus_time": ("replicate", times),
        "median_consensus_time": ("estimate", median_interval(times)),
        "consensus": (
            ("generation", "estimate"),
            share_interval(reached.astype(float), np.ones(1)),
        ),
    }


def _tally(labels: Ints, counted: Bools, kinds: int, batches: int | None = None) -> Floats:
    """How many counted labels of each kind there are in each replicate, or batch of them."""
    batches = batches or len(labels)
    cells = labels.reshape(len(labels), -1) + kinds * (np.arange(len(labels)) % batches)[:, None]
    counts = np.bincount(cells[counted.reshape(cells.shape)], minlength=batches * kinds)
    return counts.reshape(batches, kinds).astype(float)


def _closed_classes(moves: Floats) -> int:
    """How many sets of patterns were seen to last, and never to be left."""
    _, classes = connected_components(moves > 0, connection="strong")
    old, new = np.nonzero(moves)
    return len(np.setdiff1d(classes[old], classes[old[classes[old] != classes[new]]]))


def _stationary(before: Ints, after: Ints, counted: Bools, patterns: int) -> Floats:
    """Where the Markov chain of these transitions leads; NaN if that depends on where it starts."""
    batches = min(len(before), _BATCHES)
    counts = _tally(before * patterns + after, counted, patterns**2, batches)
    weights = np.random.default_rng(0).multinomial(batches, [1 / batches] * batches, _RESAMPLES)
    moves = (np.vstack([np.ones(batches), weights]) @ counts).reshape(-1, patterns, patterns)
    if _closed_classes(moves[0]) != 1:
        return np.full((patterns, 3), np.nan)
    left = moves.sum(axis=2, keepdims=True)
    # Nothing is known of a pattern that was never left or kept: it restarts the chain.
    start = left.swapaxes(1, 2) / left.sum(axis=1, keepdims=True).clip(1)
    chain = np.where(left > 0, moves, start) / left.clip(1) + np.eye(patterns)  # lazy: no cycles
    for _ in range(40):
        chain = chain @ chain
        chain /= chain.sum(axis=2, keepdims=True)
    limits = (start @ chain)[:, 0]
    return percentile_interval(limits[0], limits[1:])
