"""Groups of rows that are joined by links."""

import numpy as np

from emcore.arrays import Ints
from emcore.clustering.result import NOISE


def roots(n: int, a: Ints, b: Ints) -> Ints:
    """For each of n nodes, the lowest node that the links a[i]–b[i] connect it to."""
    root = np.arange(n)
    while len(a):
        np.minimum.at(root, np.maximum(a, b), np.minimum(a, b))
        while not np.array_equal(above := root[root], root):
            root = above
        a, b = root[a], root[b]
        apart = a != b
        a, b = a[apart], b[apart]
    return root


def numbered(groups: Ints) -> Ints:
    """Groups renumbered from 0 in the order of their first rows. Noise stays noise."""
    labels, clustered = np.full(len(groups), NOISE), groups != NOISE
    _, first, group = np.unique(groups[clustered], return_index=True, return_inverse=True)
    labels[clustered] = first.argsort().argsort()[group]
    return labels


def breadth_first(n: int, a: Ints, b: Ints, seeds: Ints) -> tuple[Ints, Ints]:
    """For each node, the fewest links a[i]–b[i] between it and a seed, and the node before it on
    that way. Both are -1 where there is none."""
    sources, targets = np.concatenate([a, b]), np.concatenate([b, a])
    targets, degrees = targets[sources.argsort()], np.bincount(sources, minlength=n)
    ends = degrees.cumsum()
    depth, parent = np.full(n, -1), np.full(n, -1)
    front, wave = seeds, 0
    while len(front):
        depth[front], counts = wave, degrees[front]
        links = np.arange(counts.sum()) + (ends[front] - counts.cumsum()).repeat(counts)
        found = targets[links]
        new = depth[found] < 0
        found, finders = found[new], front.repeat(counts)[new]
        front = np.unique(found)
        parent[front] = n
        np.minimum.at(parent, found, finders)
        wave += 1
    return depth, parent
