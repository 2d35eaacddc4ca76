"""LIBSVM's svm-train, which answers with a model file.

apt install libsvm-tools
svmcheck test svm_train.py:fit
"""

import subprocess
import tempfile

from sklearn.datasets import dump_svmlight_file


def fit(problem):
    folder = tempfile.mkdtemp()  # the suite removes its solver's temporary files
    data, model = f"{folder}/data", f"{folder}/model"
    dump_svmlight_file(problem.X, problem.y, data, zero_based=False)
    subprocess.run(["svm-train", "-t", "0", "-c", str(problem.C), data, model], check=True)
    return model
