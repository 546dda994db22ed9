"""Walking decision trees."""

from featwise.arrays import Array
from featwise.kernels.compile import kernel


@kernel()
def add_leaves(values: Array, nodes: Array, thresholds: Array, leaves: Array, trees: Array, out: Array) -> None:
    """Add to ``out`` the leaf that each row reaches in each tree. ``model.operations.trees.Trees`` has the layout."""
    for t in range(len(trees)):
        for i in range(len(values)):
            node = trees[t, 0]
            while node >= 0:
                value = values[i, nodes[node, 0]]
                right = value > thresholds[node] if value == value else nodes[node, 3] == 0
                node = nodes[node, 1 + right]
            for k in range(leaves.shape[1]):
                out[i, trees[t, 1] + k] += leaves[~node, k]
