import numpy as np
import onnx
import onnxruntime
import pytest
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from edge_reader_export.papers.study.features import Hog
from edge_reader_export.papers.study.gate import to_onnx
from edge_reader_export.papers.study.svm import KERNELS, fit_svms

LIBSVM = {
    "linear": {"kernel": "poly", "degree": 1},
    "polynomial": {"kernel": "poly", "degree": 3, "coef0": 1},
    "quadratic": {"kernel": "poly", "degree": 2, "coef0": 1},
    "RBF": {"kernel": "rbf"},
    "MLP": {"kernel": "sigmoid", "coef0": -1},
}


@pytest.mark.parametrize("kernel", KERNELS)
def test_machine_and_its_export_agree_with_libsvms_own_kernel(kernel):
    vectors = np.random.default_rng(0).normal(3, 2, (200, 12)).astype(np.float32)
    vectors[:, 5] = 1  # a feature that never varies must not divide by zero
    train, test = vectors[:150], vectors[150:]
    is_text = train[:, 0] * train[:, 1] > 8
    scaler = StandardScaler().fit(train)
    reference = SVC(gamma="auto", **LIBSVM[kernel]).fit(scaler.transform(train), is_text)
    expected = reference.decision_function(scaler.transform(test))

    svm = next(svm for svm in fit_svms(train, is_text) if svm.kernel == kernel)
    np.testing.assert_allclose(svm.margins(test), expected, atol=0.01)
    model = to_onnx(Hog(), svm)
    onnx.checker.check_model(model, full_check=True)
    margins = onnxruntime.InferenceSession(model).run(None, {"vectors": test})[0]
    np.testing.assert_allclose(margins, expected, atol=0.01)
