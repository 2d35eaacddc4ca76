"""Estimators that were saved whole: with skops, or as pickles."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from svmcheck.model.errors import InputError
from svmcheck.model.files import FilePath, require_small_archive, unpacked
from svmcheck.readers.old_versions import installed_version, mark, objects_in, way_in
from svmcheck.readers.original import RefusedError
from svmcheck.readers.refusals import imported
from svmcheck.readers.stored import pair_count

_FLAG = "If you trust it, pass --allow-pickle, or allow_pickle=True in Python."

_UNPACKERS = {
    b"x": ("joblib.compressor", "BinaryZlibFile"),
    b"]\0": ("lzma", "open"),
    b"\x04\x22M\x18": ("lz4.frame", "open"),
}
"""joblib's compressions, beyond those in which any file is read."""

_SAFE_SKOPS = (0, 13)
"""Earlier versions can run code from a file whose types all look trusted."""

_HARMLESS_NAMES = {
    "builtins": "range",
    "imblearn.over_sampling._random_over_sampler": "RandomOverSampler",
    "imblearn.over_sampling._smote.base": "SMOTE",
    "imblearn.pipeline": "Pipeline",
    "imblearn.under_sampling._prototype_selection._random_under_sampler": "RandomUnderSampler",
    "numpy": "dtype floating integer number",
    "scipy.sparse._csc": "csc_array csc_matrix",
    "scipy.sparse._csr": "csr_array csr_matrix",
    "sklearn.calibration": "_CalibratedClassifier _SigmoidCalibration _TemperatureScaling",
    "sklearn.compose._column_transformer": "make_column_selector",
    "sklearn.feature_selection._mutual_info": "mutual_info_classif mutual_info_regression",
    "sklearn.feature_selection._univariate_selection": "chi2 f_classif f_regression r_regression",
    "sklearn.metrics._scorer": """
        _CurveScorer _PassthroughScorer _Scorer negative_likelihood_ratio
        positive_likelihood_ratio""",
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
    "sklearn.metrics.pairwise": """
        chi2_kernel cosine_similarity laplacian_kernel linear_kernel polynomial_kernel rbf_kernel
        sigmoid_kernel""",
    "sklearn.model_selection._search_successive_halving": """
        HalvingGridSearchCV HalvingRandomSearchCV _SubsampleMetaSplitter""",
    "sklearn.model_selection._split": """
        GroupKFold GroupShuffleSplit KFold LeaveOneGroupOut LeaveOneOut LeavePGroupsOut LeavePOut
        PredefinedSplit RepeatedKFold RepeatedStratifiedKFold ShuffleSplit StratifiedGroupKFold
        StratifiedKFold StratifiedShuffleSplit TimeSeriesSplit _CVIterableWrapper""",
    "sklearn.multiclass": "_ConstantPredictor",
    "sklearn.utils._bunch": "Bunch",
    "sklearn.utils._metadata_requests": "MetadataRequest MethodMetadataRequest",
}
"""What the wrappers of an SVM hold, beyond the types that skops trusts. They only compute.

A whole module cannot be trusted, since whatever it imports is among its names too. Nor can
the trees of a forest or of a neighbour search: compiled code follows their indices unchecked.
"""
_HARMLESS = {f"{home}.{name}" for home, names in _HARMLESS_NAMES.items() for name in names.split()}


def load_skops(path: FilePath, content: bytes, *, trusted: bool) -> Any:
    version = imported("skops").__version__
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < _SAFE_SKOPS:
        raise InputError(
            f"{path} was not opened, since skops {version} can run code from a file that looks "
            "harmless. Upgrade it: pip install --upgrade skops"
        )
    skops, saver = imported("skops.io"), None
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _require_small(archive)
            saver = _version_in(archive.read("schema.json"))
        types = skops.get_untrusted_types(data=content)
        unknown = [name for name in types if name not in _HARMLESS]
        if trusted or not unknown:
            model = _loaded(partial(skops.loads, content, trusted=types), saver)
            return model if trusted else _defused(model)
    except Exception as error:  # skops rebuilds whatever the file describes
        fact = f"{path} is truncated, damaged or not a skops file: {error!r:.200}."
        raise InputError(f"{fact} {way_in(saver)}" if saver else fact) from None
    raise InputError(
        f"{path} holds {', '.join(unknown):.200}, which could run code or corrupt memory. {_FLAG}"
    )


def load_pickle(path: FilePath, content: bytes, *, trusted: bool) -> Any:
    if not trusted:
        raise InputError(f"{path} is a pickle or joblib file, and opening one runs code. {_FLAG}")
    import joblib

    for signature, (module, unpacker) in _UNPACKERS.items():
        if content.startswith(signature):  # joblib would unpack it without a limit
            content = unpacked(path, content, getattr(imported(module), unpacker))
    saver = _version_in(content)
    try:
        return _loaded(partial(joblib.load, io.BytesIO(content)), saver)
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # it has run the file's own code, which may even exit
        fact = f"{path} could not be unpickled: {error!r:.200}."
        raise InputError(f"{fact} {_remedy(error, saver)}") from None


def _remedy(error: BaseException, saver: str | None) -> str:
    if "__main__" in str(error):
        return (
            "It uses code from the script that saved it. Load it where that is defined, and call "
            "svmcheck.audit."
        )
    if isinstance(error, ImportError) and "sklearn" not in str(error):
        return "Install the libraries that wrote it."
    return way_in(saver) if saver else "If it was cut short or saved as text, copy it again."


def _version_in(content: bytes) -> str | None:
    """That of scikit-learn, if it is another. It is read as text, since loading may fail."""
    found = re.search(rb"(?s)_sklearn_version.{1,300}?(\d+\.\d+(?:\.\d+)?)", content)
    version = found and found[1].decode()
    return version if version and not installed_version().startswith(version) else None


def _loaded(load: Callable[[], Any], saver: str | None) -> Any:
    with warnings.catch_warnings(action="ignore"):  # of the version, which the result notes
        model = load()
    if saver is not None:
        mark(model, saver)
    return model


def _require_small(archive: zipfile.ZipFile) -> None:
    """Each sparse matrix is an archive of its own."""
    require_small_archive(archive)
    for name in archive.namelist():
        if name.endswith(".npz"):
            require_small_archive(zipfile.ZipFile(io.BytesIO(archive.read(name))))


def _defused(model: Any) -> Any:
    """skops vouches for types, and not for what they hold."""
    for part in objects_in(model):
        if hasattr(part, "check_format"):  # a sparse matrix
            part.check_format(full_check=True)  # compiled code trusts its indices
        elif hasattr(part, "get_params") and "memory" in vars(part):
            part.memory = None  # a refit would load pickles from that folder
        elif isinstance(part, dict):  # as would a search that sets one
            part |= {key: [None] for key in part if _sets_memory(key, part[key])}
        elif hasattr(part, "_n_support"):
            _require_consistent(part)
    return model


def _sets_memory(key: Any, value: Any) -> bool:
    return str(key).split("__")[-1] == "memory" and np.iterable(value)


def _require_consistent(svm: Any) -> None:
    """LIBSVM reads each of these arrays to the length that the others imply."""
    vectors, classes = len(svm.support_), max(len(svm._n_support), 2)
    pairs, c = pair_count(classes), svm._dual_coef_
    if not (
        svm._n_support.min() >= 0
        and (svm._n_support.sum() == vectors or not hasattr(svm, "classes_"))
        and (c.data if hasattr(c, "check_format") else c).size == (classes - 1) * vectors
        and len(svm._intercept_) == pairs
        and len(svm._probA) == len(svm._probB) in (0, pairs)
    ):
        raise ValueError(f"the arrays of its {type(svm).__name__} do not suit each other")


def saved_object(estimator: Any, *, skops: bool) -> bytes:
    """A plain pickle is a joblib file too, while pickle cannot open what joblib writes."""
    dumps = imported("skops.io" if skops else "cloudpickle").dumps
    try:
        return bytes(dumps(estimator))
    except Exception as error:  # the user's own objects
        raise RefusedError(f"its copy cannot be saved ({error!r:.200}).") from None
