"""A tree of merges, as SciPy writes it."""

import numpy as np

from emcore.arrays import Floats, Ints
from emcore.clustering.graphs import numbered, roots
from emcore.clustering.linkage import Links


def with_copies(links: Links, first: Ints, copy_of: Ints) -> Links:
    """Links between distinct rows, as links between all rows: equal rows merge at height 0."""
    copies = np.setdiff1d(np.arange(len(copy_of)), first, assume_unique=True)
    return Links(
        np.append(first[copy_of[copies]], first[links.a]),
        np.append(copies, first[links.b]),
        np.append(np.zeros(len(copies)), links.heights),
    )


def merge_table(links: Links) -> Floats:
    """(n - 1, 4), lowest first: two clusters, their distance, and their rows together. Clusters
    below n are single rows, and line i makes cluster n + i."""
    n, order = len(links.a) + 1, links.heights.argsort(kind="stable")
    above, sizes, pairs = list(range(2 * n - 1)), [1] * n, []

    def top(node: int) -> int:
        while above[node] != node:
            above[node] = above[above[node]]
            node = above[node]
        return node

    for a, b in zip(links.a[order].tolist(), links.b[order].tolist(), strict=True):
        a, b = top(a), top(b)
        above[a] = above[b] = len(sizes)
        sizes.append(sizes[a] + sizes[b])
        pairs.append((a, b))
    return np.column_stack([np.sort(np.reshape(pairs, (-1, 2))), links.heights[order], sizes[n:]])


def leaf_order(merges: Floats) -> Ints:
    """The rows from left to right in a dendrogram."""
    n, children = len(merges) + 1, merges[:, :2].astype(np.intp).tolist()
    order, waiting = [], [2 * n - 2]
    while waiting:
        node = waiting.pop()
        if node < n:
            order.append(node)
        else:
            waiting += children[node - n][::-1]
    return np.array(order)


def cut(merges: Floats, k: int) -> Ints:
    """Each row's cluster when k are left."""
    n = len(merges) + 1
    children = merges[: n - k, :2].astype(np.intp).ravel()
    return numbered(roots(2 * n - k, children, np.arange(n, 2 * n - k).repeat(2))[:n])
