import base64

import numpy as np
import onnxruntime
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from edge_reader.errors import ModelError
from edge_reader.finding.classify._trees import NODE
from edge_reader.finding.classify.trees import Trees
from edge_reader.network import Network
from edge_reader_export.finder.trees import convert, merge_trees

CLASSES = 5


@pytest.fixture(scope="module")
def boost_and_rows():
    """More than ten trees, since skl2onnx sorts them by name, and rows on both sides of every threshold."""
    rng = np.random.default_rng(0)
    features = rng.normal(size=(1500, 6)).astype(np.float32)
    classes = (features[:, :CLASSES] + 0.5 * rng.normal(size=(1500, CLASSES))).argmax(1)
    tree = DecisionTreeClassifier(max_leaf_nodes=12)
    boost = AdaBoostClassifier(tree, n_estimators=14, random_state=0).fit(features, classes)
    thresholds = np.float32(np.concatenate([each.tree_.threshold for each in boost.estimators_]))
    near = np.concatenate([thresholds, np.nextafter(thresholds, 9), np.nextafter(thresholds, -9)])
    return boost, np.concatenate([features, np.tile(near[:, None], 6)])


def test_skl2onnx_agrees_with_scikit_learn(boost_and_rows):
    boost, rows = boost_and_rows
    session = onnxruntime.InferenceSession(convert(boost).SerializeToString())
    np.testing.assert_allclose(session.run(None, {"X": rows})[1], boost.predict_proba(rows), atol=1e-5)


@pytest.mark.parametrize("runner", [Network, Trees])
def test_the_folded_trees_agree_with_scikit_learn(boost_and_rows, runner):
    boost, rows = boost_and_rows
    # SAMME's probabilities are a softmax of the votes at this scale.
    matrix = np.eye(CLASSES) * CLASSES / (CLASSES - 1) ** 2
    folded = runner(merge_trees(boost, matrix, np.zeros(CLASSES)).SerializeToString())
    np.testing.assert_allclose(folded(rows), boost.predict_proba(rows), atol=1e-5)
    assert folded(rows[:0]).shape == (0, CLASSES)


def test_the_kernel_agrees_with_the_graph_for_any_calibration_and_count(boost_and_rows):
    (boost, rows), rng = boost_and_rows, np.random.default_rng(0)
    stored = merge_trees(
        boost, rng.normal(0, 9, (CLASSES,) * 2), rng.normal(size=CLASSES)
    ).SerializeToString()
    assert Trees(stored)._forest is not None
    for count in (1, 7, 8, 9):
        np.testing.assert_allclose(Trees(stored)(rows[:count]), Network(stored)(rows[:count]), atol=1e-5)


@pytest.mark.parametrize("field", ["feature", "next", "vote"])
def test_tables_that_lead_astray_are_refused(boost_and_rows, field, tmp_path):
    model = merge_trees(boost_and_rows[0], np.eye(CLASSES), np.zeros(CLASSES))
    (entry,) = (each for each in model.metadata_props if each.key == "nodes")
    nodes = np.frombuffer(base64.b64decode(entry.value), NODE).copy()
    nodes[field][0] = len(nodes) - 1
    entry.value = base64.b64encode(nodes.tobytes()).decode()
    (tmp_path / "gate.onnx").write_bytes(model.SerializeToString())
    with pytest.raises(ModelError, match="damaged"):
        Trees.load(tmp_path / "gate.onnx")
