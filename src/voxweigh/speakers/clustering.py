"""Grouping windows of speech by voice. Points are unit rows, in order of time.

There are too many groups at first. Windows then move to the group that suits them, in runs, and
the two most alike groups are merged, in turn. A window is never compared with itself or with its
neighbours, which share its frames: a group must hold together on other speech than its own.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from voxweigh.arrays import Array
from voxweigh.long_arrays import pieces
from voxweigh.speakers.variation import unit

WINDOWS_A_GROUP = 5
"""At first: about one turn."""
MOST_GROUPS = 30
MOST_LINKED = 1500
"""Hierarchical clustering is quadratic, so it sees an even sample of a long recording."""
SWITCH_DEVIATIONS = 1.5
"""What a change of speaker costs, in deviations of the windows' best affinities."""
MOST_ROUNDS = 4
PRIOR_PAIRS = 2
"""A group with few pairs of windows is taken to cohere as the others do."""
LEAST_COHERENCE = 1e-3


class Grouping(NamedTuple):
    groups: Array
    """Of each window, numbered from 0."""
    affinities: Array
    """Shape (windows, groups): the cosine to the rest of each group."""
    likeness: Array
    """Shape (groups, groups): the cosine of two voices if both were heard without end."""
    doubt: Array
    """In proportion to the error of each likeness: large for small or incoherent groups."""


def cluster(points: Array, *, alike: float, count: int | None = None) -> Grouping:
    """`count` groups, or as many as remain when no two have a likeness of `alike`."""
    fewest = count or 1
    at_first = min(round(len(points) / WINDOWS_A_GROUP), MOST_GROUPS)
    groups = _first_groups(points, max(fewest, at_first))
    while True:
        found = _settled(points, groups, fewest)
        between = np.where(np.eye(len(found.likeness)), -np.inf, found.likeness)
        if len(between) <= fewest or (count is None and between.max() < alike):
            return found
        one, other = np.unravel_index(between.argmax(), between.shape)
        groups = np.where(found.groups == one, other, found.groups)


def best_path(scores: Array, switch_costs: Array | float) -> Array:
    """The column of each row that gives the highest total, less the cost of each change."""
    costs = np.broadcast_to(switch_costs, len(scores))
    totals, leaders = np.zeros(scores.shape[1]), np.empty(len(scores), int)
    stays = np.empty(scores.shape, bool)
    for row, gains in enumerate(chain.from_iterable(pieces(scores))):
        leaders[row] = leader = totals.argmax()
        switched = totals[leader] - costs[row]
        stays[row] = totals >= switched
        totals = np.maximum(totals, switched) + gains
    path, column = np.empty(len(scores), int), totals.argmax()
    for row in reversed(range(len(scores))):
        path[row] = column
        if not stays[row, column]:
            column = leaders[row]
    return path


def _first_groups(points: Array, count: int) -> Array:
    from scipy.cluster.hierarchy import fcluster, linkage

    if count == 1:
        return np.zeros(len(points), int)
    smooth = unit(ndimage.convolve1d(points, [0.5, 1, 0.5], axis=0))
    stride = -(-len(points) // MOST_LINKED)
    groups = fcluster(linkage(smooth[::stride], "ward"), count, "maxclust") - 1
    if stride == 1:
        return np.asarray(groups)
    centres = unit(np.eye(groups.max() + 1)[groups].T @ smooth[::stride])
    return np.asarray((smooth @ centres.T).argmax(axis=1))


def _settled(points: Array, groups: Array, fewest: int) -> Grouping:
    found = _measured(points, groups)
    for _ in range(MOST_ROUNDS):
        moved = best_path(found.affinities, SWITCH_DEVIATIONS * found.affinities.max(axis=1).std())
        if (moved == found.groups).all() or len(np.unique(moved)) < fewest:
            break
        found = _measured(points, moved)
    return found


def _measured(points: Array, groups: Array) -> Grouping:
    groups = np.unique(groups, return_inverse=True)[1]
    members = np.eye(groups.max() + 1, dtype=points.dtype)[groups]
    adjacent = np.einsum("ij,ij->i", points[1:], points[:-1])[:, None]
    sums = points @ (points.T @ members) - members
    sums[1:] -= adjacent * members[:-1]
    sums[:-1] -= adjacent * members[1:]
    counts = members.sum(axis=0) - ndimage.convolve1d(members, np.ones(3), 0, mode="constant")
    pair_sums, pairs = members.T @ sums, members.T @ counts
    usual = pair_sums.trace() / max(pairs.trace(), 1)
    coherence = (pair_sums.diagonal() + PRIOR_PAIRS * usual) / (pairs.diagonal() + PRIOR_PAIRS)
    coherence = np.maximum(coherence, LEAST_COHERENCE)
    lengths = np.sqrt(np.maximum(counts + counts * (counts - 1) * coherence, 1))
    pairs, scale = np.maximum(pairs, 1), np.sqrt(np.outer(coherence, coherence))
    return Grouping(groups, sums / lengths, pair_sums / pairs / scale, 1 / np.sqrt(pairs) / scale)
