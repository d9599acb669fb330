"""Walks decision trees without a branch, for many rows abreast.

ONNX Runtime takes one row down one tree at a time, and the processor guesses wrongly at half of the forks.
"""

import numpy as np

cdef enum:
    ABREAST = 8

# A row goes on to `next`, or to the node after that if its feature is above the threshold.
# A leaf leads to itself, with an infinite threshold.
cdef struct Node:
    float threshold
    int feature, next
    int vote  # a leaf's class

cdef struct Tree:
    int root, depth
    float share  # of all the votes

cdef Node a_node
cdef Tree a_tree
NODE, TREE = np.asarray(<Node[:1]>&a_node).dtype, np.asarray(<Tree[:1]>&a_tree).dtype


cdef class Forest:
    cdef const Node[::1] nodes
    cdef const Tree[::1] trees
    cdef int features, classes

    def __init__(self, nodes, trees, int features, int classes):
        self.nodes, self.trees, self.features, self.classes = nodes, trees, features, classes
        furthest = nodes["next"].astype(np.int64) + (nodes["threshold"] < np.inf)
        for values, end in (
            (nodes["feature"], features), (nodes["vote"], classes), (nodes["next"], len(nodes)),
            (furthest, len(nodes)), (trees["root"], len(nodes)), (trees["depth"], len(nodes)),
        ):
            if not ((0 <= values) & (values < end)).all():
                raise ValueError("a tree leads outside its tables")

    def votes(self, const float[:, ::1] rows):
        """(rows, classes): the share of the trees that chooses each class."""
        if rows.shape[1] != self.features:
            raise ValueError("the rows do not fit the trees")
        result = np.zeros((rows.shape[0], self.classes), np.float32)
        cdef float[:, ::1] votes = result
        cdef const Node* nodes = &self.nodes[0]
        cdef const Node* node
        cdef const float* own[ABREAST]
        cdef int[ABREAST] at
        cdef Py_ssize_t count = rows.shape[0], tree, block, first, k, step
        with nogil:
            for tree in range(self.trees.shape[0]):
                for block in range((count + ABREAST - 1) // ABREAST):
                    first = block * ABREAST
                    for k in range(ABREAST):
                        at[k], own[k] = self.trees[tree].root, &rows[min(first + k, count - 1), 0]
                    for step in range(self.trees[tree].depth):
                        for k in range(ABREAST):
                            node = nodes + at[k]
                            at[k] = node.next + (own[k][node.feature] > node.threshold)
                    for k in range(min(ABREAST, count - first)):
                        votes[first + k, nodes[at[k]].vote] += self.trees[tree].share
        return result
