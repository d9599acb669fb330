"""scikit-learn's AdaBoost as a quick ONNX model.

skl2onnx gives one node a tree and hundreds more to add up their votes. Merging its trees into a single
ensemble makes the same sums several times sooner.
"""

from __future__ import annotations

import base64
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from skl2onnx import to_onnx
from sklearn.ensemble import AdaBoostClassifier

from edge_reader.finding.classify.trees import TABLES

from ..training import OPSET

OPSETS = {"": OPSET, "ai.onnx.ml": 1}
IR_VERSION = 8
NODE_FIELDS = ("nodeids", "featureids", "modes", "values", "truenodeids", "falsenodeids")
LEAF_FIELDS = ("treeids", "nodeids", "ids", "weights")


def convert(boost: AdaBoostClassifier) -> onnx.ModelProto:
    example = np.zeros((1, boost.n_features_in_), np.float32)
    return to_onnx(boost, example, target_opset=OPSETS, options={"zipmap": False})


def votes_of(boost: AdaBoostClassifier, features: np.ndarray, classes: int) -> np.ndarray:
    """(rows, classes): the share of the trees' weight that each class gets."""
    votes = np.zeros((len(features), classes))
    for tree, weight in zip(boost.estimators_, boost.estimator_weights_, strict=False):
        votes[np.arange(len(features)), tree.predict(features)] += weight
    return votes / boost.estimator_weights_.sum()


def merge_trees(boost: AdaBoostClassifier, matrix: np.ndarray, bias: np.ndarray) -> onnx.ModelProto:
    """A model that gives softmax(votes_of(boost, features) @ matrix + bias)."""
    trees = [node for node in convert(boost).graph.node if node.op_type == "TreeEnsembleClassifier"]
    trees.sort(
        key=lambda node: int(node.name.removeprefix(node.op_type) or 0)
    )  # They come as 0, 1, 10, 11, 2.
    shares = boost.estimator_weights_ / boost.estimator_weights_.sum()
    merged: dict[str, Any] = {}
    for index, (node, tree) in enumerate(zip(trees, boost.estimators_, strict=True)):
        given = {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
        leaves = [
            i for i, mode in zip(given["nodes_nodeids"], given["nodes_modes"], strict=True) if mode == b"LEAF"
        ]
        fields = {f"nodes_{name}": given[f"nodes_{name}"] for name in NODE_FIELDS} | {
            "nodes_treeids": [index] * len(given["nodes_nodeids"]),
            "target_treeids": [index] * len(leaves),
            "target_nodeids": leaves,
            "target_ids": tree.classes_[tree.tree_.value[leaves, 0].argmax(1)].tolist(),
            "target_weights": [float(shares[index])] * len(leaves),
        }
        for name, values in fields.items():
            merged.setdefault(name, []).extend(values)
    classes = len(bias)
    nodes = [
        helper.make_node(
            "TreeEnsembleRegressor",
            ["features"],
            ["votes"],
            None,
            None,
            "ai.onnx.ml",
            n_targets=classes,
            **merged,
        ),
        helper.make_node("Gemm", ["votes", "matrix", "bias"], ["logits"]),
        helper.make_node("Softmax", ["logits"], ["probabilities"]),
    ]
    graph = helper.make_graph(
        nodes,
        "classifier",
        [helper.make_tensor_value_info("features", TensorProto.FLOAT, ["blobs", boost.n_features_in_])],
        [helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, ["blobs", classes])],
        [
            numpy_helper.from_array(matrix.astype(np.float32), "matrix"),
            numpy_helper.from_array(bias.astype(np.float32), "bias"),
        ],
    )
    opsets = [helper.make_opsetid(domain, version) for domain, version in OPSETS.items()]
    return with_tables(helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION))


def with_tables(model: onnx.ModelProto) -> onnx.ModelProto:
    """Repeat a merged model in its metadata for the runtime's kernel, each node beside its sibling."""
    given = {each.name: helper.get_attribute_value(each) for each in model.graph.node[0].attribute}
    forks = {
        (tree, node): rest
        for tree, node, *rest in zip(
            *(given[f"nodes_{name}"] for name in ("treeids", *NODE_FIELDS)), strict=True
        )
    }
    leaves = {
        (tree, node): rest
        for tree, node, *rest in zip(*(given[f"target_{name}"] for name in LEAF_FIELDS), strict=True)
    }
    nodes: list[tuple[float, int, int, int]] = []
    trees = []
    for tree in sorted(set(given["nodes_treeids"])):
        root, queue = len(nodes), [(0, 0)]
        for node, depth in queue:
            if (tree, node) in leaves:
                vote, share = leaves[tree, node]
                nodes.append((np.inf, 0, len(nodes), vote))
            else:
                feature, _, threshold, *children = forks[tree, node]
                nodes.append((threshold, feature, root + len(queue), 0))
                queue += [(child, depth + 1) for child in children]
        trees.append((root, depth, share))
    tables = {"nodes": nodes, "trees": trees} | {
        each.name: numpy_helper.to_array(each) for each in model.graph.initializer
    }
    encoded = {
        name: base64.b64encode(np.array(tables[name], row).tobytes()).decode() for name, row in TABLES.items()
    }
    helper.set_model_props(model, encoded)
    return model


def widen_classifier(stored: bytes, known: int, scripts: int) -> bytes:
    """Give each further script an even share of the probability of text, which itself stays as it was.

    Trees cannot learn a new class, so it is left to the verifier to tell those scripts from the rest.
    """
    if known == scripts:
        return stored
    shares = np.zeros((known + 1, scripts + 1), np.float32)
    shares[:known, :known], shares[:known, known:-1] = np.eye(known) * known / scripts, 1 / scripts
    shares[-1, -1] = 1
    model = onnx.load_from_string(stored)
    model.ClearField("metadata_props")  # The tables have no room for the shares, so the graph is what runs.
    (output,), name = model.graph.output, f"shares_of_{scripts}"
    model.graph.initializer.append(numpy_helper.from_array(shares, name))
    model.graph.node.append(helper.make_node("MatMul", [output.name, name], [f"probabilities_of_{scripts}"]))
    output.name = f"probabilities_of_{scripts}"
    output.type.tensor_type.shape.dim[1].dim_value = scripts + 1
    return model.SerializeToString()
