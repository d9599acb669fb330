import numpy as np
import onnxruntime
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from edge_reader.finding.network import Network
from edge_reader_export.train.trees import convert, merge_trees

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


def test_the_folded_trees_agree_with_scikit_learn(boost_and_rows):
    boost, rows = boost_and_rows
    # SAMME's probabilities are a softmax of the votes at this scale.
    matrix = np.eye(CLASSES) * CLASSES / (CLASSES - 1) ** 2
    folded = Network(merge_trees(boost, matrix, np.zeros(CLASSES)).SerializeToString())
    np.testing.assert_allclose(folded(rows), boost.predict_proba(rows), atol=1e-5)
    assert folded(rows[:0]).shape == (0, CLASSES)
