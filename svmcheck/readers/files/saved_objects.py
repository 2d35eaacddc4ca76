"""Estimators that were saved whole: with skops, or as pickles."""

import io
import re
import zipfile
from typing import Any

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, require_small_archive
from svmcheck.readers.original import RefusedError
from svmcheck.readers.refusals import imported

_FLAG = "If you trust it, pass --allow-pickle, or allow_pickle=True in Python."

_SAFE_SKOPS = (0, 13)
"""Earlier versions can run code from a file whose types all look trusted."""

_HARMLESS_NAMES = {
    "numpy": "dtype",
    "sklearn.calibration": "_CalibratedClassifier _SigmoidCalibration _TemperatureScaling",
    "sklearn.metrics._scorer": """
        _PassthroughScorer _Scorer negative_likelihood_ratio positive_likelihood_ratio""",
    "sklearn.metrics._classification": """
        accuracy_score balanced_accuracy_score brier_score_loss cohen_kappa_score d2_brier_score
        d2_log_loss_score f1_score fbeta_score hamming_loss hinge_loss jaccard_score log_loss
        matthews_corrcoef precision_score recall_score zero_one_loss""",
    "sklearn.metrics._ranking": "average_precision_score roc_auc_score top_k_accuracy_score",
    "sklearn.metrics._regression": """
        d2_absolute_error_score d2_pinball_score d2_tweedie_score explained_variance_score max_error
        mean_absolute_error mean_absolute_percentage_error mean_gamma_deviance mean_pinball_loss
        mean_poisson_deviance mean_squared_error mean_squared_log_error mean_tweedie_deviance
        median_absolute_error r2_score root_mean_squared_error root_mean_squared_log_error""",
    "sklearn.metrics.cluster._supervised": """
        adjusted_mutual_info_score adjusted_rand_score completeness_score fowlkes_mallows_score
        homogeneity_score mutual_info_score normalized_mutual_info_score rand_score
        v_measure_score""",
    "sklearn.model_selection._split": """
        GroupKFold GroupShuffleSplit KFold LeaveOneGroupOut LeaveOneOut LeavePGroupsOut LeavePOut
        PredefinedSplit RepeatedKFold RepeatedStratifiedKFold ShuffleSplit StratifiedGroupKFold
        StratifiedKFold StratifiedShuffleSplit TimeSeriesSplit _CVIterableWrapper""",
    "sklearn.utils._metadata_requests": "MetadataRequest MethodMetadataRequest",
}
"""What the wrappers of an SVM hold, beyond the types that skops trusts. They only compute.

A whole module cannot be trusted, since whatever it imports is among its names too.
"""
_HARMLESS = {f"{home}.{name}" for home, names in _HARMLESS_NAMES.items() for name in names.split()}


def load_skops(path: FilePath, content: bytes, *, trusted: bool) -> Any:
    version = imported("skops").__version__
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _SAFE_SKOPS:
        raise InputError(
            f"{path} was not opened, since skops {version} can run code from a file that looks "
            "harmless. Upgrade it: pip install --upgrade skops"
        )
    skops = imported("skops.io")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            require_small_archive(archive)
        types = skops.get_untrusted_types(data=content)
        unknown = [name for name in types if name not in _HARMLESS]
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
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # it has run the file's own code, which may even exit
        raise InputError(
            f"{path} could not be unpickled: {error!r:.200}. It needs the libraries that wrote it."
        ) from None


def saved_object(estimator: Any, *, skops: bool) -> bytes:
    """A plain pickle is a joblib file too, while pickle cannot open what joblib writes."""
    dumps = imported("skops.io" if skops else "cloudpickle").dumps
    try:
        return bytes(dumps(estimator))
    except Exception as error:  # the user's own objects
        raise RefusedError(f"its copy cannot be saved ({error!r:.200}).") from None
