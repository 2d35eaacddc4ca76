"""The libraries that Python can call, each through its own interface.

As a program, this trains one on an example and prints what the library says of its model.
"""

import ctypes
import json
import sys
import warnings

import numpy as np
from sklearn import svm

from benchmarks.real_solvers.example import FORMS, TOLERANCE, Example

STEPS = 10**7


def estimator(e):
    """The unfitted estimator of scikit-learn's that solves this problem."""
    if e.intercept != "free":
        linear = {"C": e.C, "fit_intercept": e.intercept != "none", "random_state": 0}
        if e.form == "C-SVC":
            return svm.LinearSVC(loss=e.loss, **linear)
        loss = e.loss.replace("hinge", "epsilon_insensitive")
        return svm.LinearSVR(loss=loss, epsilon=e.epsilon, **linear)
    return {
        "C-SVC": svm.SVC(C=e.C),
        "ν-SVC": svm.NuSVC(nu=e.nu),
        "ε-SVR": svm.SVR(C=e.C, epsilon=e.epsilon),
        "ν-SVR": svm.NuSVR(C=e.C, nu=e.nu),
        "one class": svm.OneClassSVM(nu=e.nu),
    }[e.form].set_params(kernel=e.kernel, gamma=e.gamma)


class ScikitLearn:
    def __init__(self, e):
        # On the squared hinge its tolerance is relative to the first gradient, which grows with C.
        tol = TOLERANCE if e.loss == "hinge" else TOLERANCE / max(e.C, 1)
        with warnings.catch_warnings(action="ignore"):
            self.model = estimator(e).set_params(tol=tol, max_iter=STEPS).fit(e.X, e.y)

    def answer(self, _):
        return self.model

    def outputs(self, e):
        scores = self.model.predict if "SVR" in e.form else self.model.decision_function
        return scores(e.X), getattr(self.model, "dual_coef_", None)


class Libsvm:
    def __init__(self, e):
        from libsvm import svmutil

        number = {"C-SVC": 0, "ν-SVC": 1, "one class": 2, "ε-SVR": 3, "ν-SVR": 4}[e.form]
        kernel = {"linear": 0, "rbf": 2}[e.kernel]
        options = f"-q -s {number} -t {kernel} -g {e.gamma} -c {e.C} -n {e.nu} -p {e.epsilon}"
        self.util, self.model = svmutil, svmutil.svm_train(e.y, e.X, f"{options} -e {TOLERANCE}")

    def answer(self, path):
        self.util.svm_save_model(str(path), self.model)
        return path

    def outputs(self, e):
        sign = self.model.get_labels()[0] if "SVC" in e.form else 1
        scores = self.util.svm_predict(e.y, e.X, self.model, "-q")[2]
        return np.multiply(sign, scores), self.model.get_sv_coef()


class Liblinear:
    def __init__(self, e):
        from liblinear import liblinearutil

        ctypes.CDLL(None).srand(1)  # it shuffles the rows with C's rand
        number = {"C-SVC": (3, 1), "ε-SVR": (13, 12), "one class": (21, 21)}[e.form]
        bias = 1 if e.intercept == "penalized" else -1
        options = f"-s {number[e.loss != 'hinge']} -B {bias} -c {e.C} -n {e.nu} -p {e.epsilon}"
        self.util = liblinearutil
        self.model = liblinearutil.train(e.y, e.X, f"{options} -e {TOLERANCE}")

    def answer(self, path):
        self.util.save_model(str(path), self.model)
        return path

    def outputs(self, e):
        sign = self.model.get_labels()[0] if "SVC" in e.form else 1
        return np.multiply(sign, self.util.predict(e.y, e.X, self.model, "-q")[2]), None


class OpenCV:
    def __init__(self, e):
        import cv2

        ml = cv2.ml
        types = ml.SVM_C_SVC, ml.SVM_NU_SVC, ml.SVM_EPS_SVR, ml.SVM_NU_SVR, ml.SVM_ONE_CLASS
        self.model = model = ml.SVM_create()
        model.setType(dict(zip(FORMS, types, strict=True))[e.form])
        model.setKernel({"linear": ml.SVM_LINEAR, "rbf": ml.SVM_RBF}[e.kernel])
        model.setTermCriteria((cv2.TERM_CRITERIA_COUNT + cv2.TERM_CRITERIA_EPS, STEPS, TOLERANCE))
        for name, value in {"Gamma": e.gamma, "C": e.C, "Nu": e.nu, "P": e.epsilon}.items():
            getattr(model, f"set{name}")(value)
        y = np.array(e.y, np.int32 if "SVC" in e.form else np.float32)
        model.train(np.float32(e.X), ml.ROW_SAMPLE, y)
        self.raw = ml.STAT_MODEL_RAW_OUTPUT

    def answer(self, path):
        self.model.save(str(path := path.with_suffix(".xml")))
        return path

    def outputs(self, e):
        scores = self.model.predict(np.float32(e.X), flags=self.raw)[1]
        coefficients = None if e.kernel == "linear" else self.model.getDecisionFunction(0)[1]
        return -scores if "SVC" in e.form else scores, coefficients


def main(name, example):
    e = Example(**json.loads(example))
    try:
        scores, coefficients = globals()[name](e).outputs(e)
    except Exception as error:
        print("error", *str(error).split())
        return
    print("scores", *np.ravel(scores).tolist())
    if coefficients is not None:
        print("coefficients", *np.ravel(coefficients).tolist())


if __name__ == "__main__":
    main(*sys.argv[1:])
