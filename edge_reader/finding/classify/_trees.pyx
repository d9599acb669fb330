"""Walks decision trees without a branch, for many rows abreast.

ONNX Runtime takes one row down one tree at a time, and the processor guesses wrongly at half of the forks.
"""

from libc.math cimport expf

import numpy as np

cdef extern from *:
    void prefetch "__builtin_prefetch"(const void*) nogil

cdef enum:
    ABREAST = 16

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
    cdef const float[:, ::1] matrix
    cdef const float[::1] bias
    cdef int features

    def __init__(self, nodes, trees, matrix, bias, int features):
        self.nodes, self.trees, self.matrix, self.bias, self.features = nodes, trees, matrix, bias, features
        if not (len(nodes) and matrix.size and len(bias) == matrix.shape[1]):
            raise ValueError("the tables do not fit each other")
        furthest = nodes["next"].astype(np.int64) + (nodes["threshold"] < np.inf)
        for values, end in (
            (nodes["feature"], features), (nodes["vote"], len(matrix)), (nodes["next"], len(nodes)),
            (furthest, len(nodes)), (trees["root"], len(nodes)), (trees["depth"], len(nodes)),
        ):
            if not ((0 <= values) & (values < end)).all():
                raise ValueError("a tree leads outside its tables")

    def probabilities(self, const float[:, ::1] rows):
        """softmax(votes @ matrix + bias), where `votes` is the share of the trees that chooses each class.

        Features are never NaN, which would go the other way at a fork than it does in ONNX Runtime.
        """
        if rows.shape[1] != self.features:
            raise ValueError("the rows do not fit the trees")
        result = np.empty((rows.shape[0], self.bias.shape[0]), np.float32)
        cdef float[:, ::1] out = result, votes = np.zeros((rows.shape[0], self.matrix.shape[0]), np.float32)
        cdef Py_ssize_t row
        with nogil:
            self.count_votes(rows, votes)
            for row in range(rows.shape[0]):
                self.weigh(&votes[row, 0], &out[row, 0])
        return result

    cdef void count_votes(self, const float[:, ::1] rows, float[:, ::1] votes) noexcept nogil:
        cdef const Node* nodes = &self.nodes[0]
        cdef const Node* node
        cdef const float* own[ABREAST]
        cdef int[ABREAST] at
        cdef Py_ssize_t count = rows.shape[0], tree, block, first, k, step
        for tree in range(self.trees.shape[0]):
            # Fetch the next tree now. With few rows, each of its forks would otherwise wait for memory.
            if tree + 2 < self.trees.shape[0]:
                for k in range(self.trees[tree + 1].root, self.trees[tree + 2].root, 4):  # nodes in a cache line
                    prefetch(nodes + k)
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

    cdef void weigh(self, const float* votes, float* out) noexcept nogil:
        cdef Py_ssize_t k, vote, classes = self.bias.shape[0]
        cdef float logit, highest = -1e30, total = 0
        for k in range(classes):
            logit = self.bias[k]
            for vote in range(self.matrix.shape[0]):
                logit += votes[vote] * self.matrix[vote, k]
            out[k], highest = logit, max(highest, logit)
        for k in range(classes):
            out[k] = expf(out[k] - highest)
            total += out[k]
        for k in range(classes):
            out[k] /= total
