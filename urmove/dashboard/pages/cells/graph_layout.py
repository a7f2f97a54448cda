"""Where to draw cells that have no position: near those that the phone went to next.

Pivot MDS (Brandes and Pich, 2006) finds the overall shape, and sparse stress (Ortmann, Klimenta
and Brandes, 2016) evens it out. The cost grows in step with the number of cells.
"""

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial import KDTree

from urmove.common.arrays import Floats, Ints

_PIVOTS = 40
_ROUNDS = 60
_SPREADING_ROUNDS = 40
_LEAST_GAP = 0.7


def lay_out(sequence: Ints, cells: int) -> Floats:
    """x and y, about 1 for a transition. `sequence` has every cell, so its graph is connected."""
    if cells < 3:
        return np.column_stack([np.arange(cells, dtype=float), np.zeros(cells)])
    graph = _graph(sequence, cells)
    pivots, apart = _pivots(graph)
    squares = apart.T**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    xy = centred @ np.linalg.eigh(centred.T @ centred)[1][:, [-1, -2]]
    spot = xy @ [1, 1j] * apart.max() / np.ptp(xy, axis=0).max()  # complex, for speed
    spot += np.random.default_rng(0).normal(0, 0.1, (cells, 2)) @ [1, 1j]

    edges = graph.tocoo()
    pivot, cell = np.nonzero(apart)
    share = np.bincount(apart.argmin(axis=0), minlength=len(pivots))  # of the cells it stands for
    moved, anchor = np.append(edges.row, cell), np.append(edges.col, pivots[pivot])
    wanted = np.append(edges.data, apart[pivot, cell])
    weight = np.append(np.ones(edges.nnz), np.sqrt(share[pivot])) / wanted**2
    total = np.bincount(moved, weight)
    for _ in range(_ROUNDS):
        goal = spot[anchor] + wanted * _unit(spot[moved] - spot[anchor])
        spot = 0.2 * spot + 0.8 * _sums(moved, weight * goal, cells) / total
    for _ in range(_SPREADING_ROUNDS):
        tree = KDTree(np.column_stack([spot.real, spot.imag]))
        a, b = tree.query_pairs(_LEAST_GAP, output_type="ndarray").T
        push = 0.5 * (_LEAST_GAP * _unit(spot[a] - spot[b]) - (spot[a] - spot[b]))
        spot += _sums(a, push, cells) - _sums(b, push, cells)
    return np.column_stack([spot.real, spot.imag])


def _graph(sequence: Ints, cells: int) -> sparse.csr_array:
    """Edges between busy cells are long, which opens up the knots around home and work.

    So are those seldom taken, so that one skipped cell does not fold a daily route.
    """
    steps = np.column_stack([sequence[:-1], sequence[1:]])
    steps = steps[steps[:, 0] != steps[:, 1]]
    pairs, times = np.unique(np.vstack([steps, steps[:, ::-1]]), axis=0, return_counts=True)
    a, b = pairs.astype(np.int32).T
    degree, busy = np.bincount(a), np.bincount(a, times)
    rarity = np.sqrt(np.minimum(busy[a], busy[b]) / times)
    lengths = np.sqrt(degree[a] + degree[b]) * rarity / 3
    return sparse.csr_array((lengths, (a, b)), shape=(cells, cells))


def _pivots(graph: sparse.csr_array) -> tuple[Ints, Floats]:
    """Cells all over the graph, more of them where it is dense, and their distance to each cell."""
    degree = np.diff(graph.indptr)
    pivots, apart = [], []
    nearest = np.full(len(degree), 1e9)
    for _ in range(min(_PIVOTS, len(degree))):
        pivots.append(int((nearest * degree).argmax()))
        apart.append(csgraph.dijkstra(graph, indices=pivots[-1]))
        nearest = np.minimum(nearest, apart[-1])
    return np.array(pivots), np.array(apart)


def _unit(vectors: Floats) -> Floats:
    units: Floats = vectors / (np.abs(vectors) + 1e-9)
    return units


def _sums(owner: Ints, vectors: Floats, cells: int) -> Floats:
    return np.bincount(owner, vectors.real, cells) + 1j * np.bincount(owner, vectors.imag, cells)
