"""Libraries that the README's test command does not install."""

import pytest

REASON = 'needs pip install -e ".[peers]"'


def libsvm():
    return pytest.importorskip("libsvm.svmutil", reason=REASON)


def liblinear():
    return pytest.importorskip("liblinear.liblinearutil", reason=REASON)


def intelex():
    return pytest.importorskip("sklearnex.svm", reason=REASON)
