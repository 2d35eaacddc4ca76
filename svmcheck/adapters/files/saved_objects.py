"""Estimators that were saved whole: with skops, or as pickles."""

import io
import zipfile
from typing import Any

from svmcheck.adapters.extras import imported
from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, require_small_archive

_FLAG = "If you trust it, pass --allow-pickle, or allow_pickle=True in Python."

_HARMLESS = (
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.calibration._TemperatureScaling",
    "sklearn.metrics._scorer._PassthroughScorer",
    "sklearn.metrics._scorer._Scorer",
    "sklearn.metrics._classification.",
    "sklearn.metrics._ranking.",
    "sklearn.metrics._regression.",
    "sklearn.model_selection._split.",
    "sklearn.utils._metadata_requests.MetadataRequest",
    "sklearn.utils._metadata_requests.MethodMetadataRequest",
    "numpy.dtype",
)
"""What the wrappers of an SVM hold, beyond the types that skops trusts. They only compute."""


def load_skops(path: FilePath, content: bytes, *, trusted: bool) -> Any:
    skops = imported("skops.io", "skops")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            require_small_archive(archive)
        types = skops.get_untrusted_types(data=content)
        unknown = [name for name in types if not name.startswith(_HARMLESS)]
        if trusted or not unknown:
            return skops.loads(content, trusted=types)
    except Exception as error:  # skops rebuilds whatever the file describes
        raise InputError(f"{path} is not a whole skops file: {error!r:.200}.") from None
    raise InputError(f"{path} holds {', '.join(unknown):.200}, which could run any code. {_FLAG}")


def load_pickle(path: FilePath, content: bytes, *, trusted: bool) -> Any:
    if not trusted:
        raise InputError(f"{path} is a pickle or joblib file, and opening one runs code. {_FLAG}")
    import joblib

    try:
        return joblib.load(io.BytesIO(content))
    except Exception as error:  # it has run the file's own code
        raise InputError(
            f"{path} could not be unpickled: {error!r:.200}. It needs the libraries that wrote it."
        ) from None
