"""A key that was meant to be read is refused, and the user's own are left alone."""

import copy
import re

import pytest

from svmcheck import InputError
from svmcheck.model.case import parse_case
from svmcheck.model.case_keys import notes_on_keys

TABLE = {"shape": [2, 1], "rows": [1], "columns": [0], "values": [1]}
CASE = {
    "X": TABLE,
    "y": [0, 1],
    "problem": {"C": 2, "kernel": {"name": "linear"}},
    "solution": {
        "w": [2],
        "decision_function": {"training": [-1, 1], "probes": dict(TABLE), "at_probes": [-1, 1]},
    },
}


def having(*paths, without=None):
    """The case with these keys added, each given as a dotted path."""
    case = copy.deepcopy(CASE)
    case.pop(without, None)
    for path in paths:
        *parents, key = path.split(".")
        entries = case
        for parent in parents:
            entries = entries[parent]
        entries[key] = 1
    return case


MISTAKES = {
    'Write "b".': "solution: B b_ bias Bias bais intercept intercept_ intercpt offset w0 b_star",
    "b = −rho": "solution: rho Rho threshold final_rho",
    'Write "w".': "solution: W coef_ coefs weights Beta",
    'Write "alpha".': "solution: alphas Alpha alhpa alpah lambdas α multipliers",
    'Write "dual_coef".': "solution: dual_coef_ dualCoef dual_coeffs sv_coef",
    'Write "support".': "solution: support_ suport sv_indices IsSupportVector index",
    'Write "support_vectors".': "solution: support_vectors_ SupportVectors SV SVs",
    'Write "decision_function".': "solution: decision_values scores decison_functon",
    'Write "predict".': "solution: predictions labels y_pred",
    'Write "C".': "problem: c cost BoxConstraint hard_margin",
    "C = 1/(λn)": "problem: lambda Lambda regParam",
    'Write "loss".': "problem: Loss los lsos loss_function",
    '"free", "none" or "penalized"': "problem: fit_intercept FitBias bias",
    'Write "sample_weight".': "problem: sample_weights sampleWeight sample-wieght weights",
    "the weight of the row's class": "problem: class_weight class_weights ClassWeights",
    "not a solver's stopping tolerance": "problem: eps p",
    'Write "kernel".': "problem: kernal Kernel kernel_type kpar",
    'Write "kind".': "problem: type svm_type task",
    'Write "nu".': "problem: Nu nU ν",
    'Write "gamma".': "problem.kernel: Gamma gama g params",
    "1/(2σ²)": "problem.kernel: sigma bandwidth",
    "1/s²": "problem.kernel: KernelScale scale",
    'Write "degree".': "problem.kernel: deg PolynomialOrder",
    'Write "coef0".': "problem.kernel: coef_0 coeff0 offset r",
    'Write "gamma" in "kernel".': "problem: gamma gama sigma",
    'Write "b" in "solution".': ": b bias rho",
    'Write "alpha" in "solution".': "problem: alpha alphas",
    'Write "sample_weight" in "problem".': ": sample_weight sample_weights weights class_weight",
    'Write "intercept" in "problem".': ": intercept fit_intercept",
    'Write "C" in "problem".': "solution: C",
    'Write "loss" in "problem".': "problem.kernel: loss",
    'Write "y" in the top level.': "problem: y",
    'Write "format_version".': ": formatVersion",
    'Write "at_probes".': "solution.decision_function: at_probe probe_values",
    'Write "probes" in a sampled output.': "solution: probes",
    'Write "values".': "X: Values value",
    'Write "rows".': "solution.decision_function.probes: row",
    "--assume-psd": "problem: assume_psd assumePSD",
    "assume_psd=True": ": assume_psd",
}


def paths_in(text):
    place, keys = text.split(":")
    return [f"{place}.{key}".lstrip(".") for key in keys.split()]


@pytest.mark.parametrize("remedy", MISTAKES)
def test_a_mistaken_key_is_refused_with_the_right_one(remedy):
    for path in paths_in(MISTAKES[remedy]):
        key = path.rpartition(".")[2]
        with pytest.raises(InputError, match=f'^"{key}" in .*{re.escape(remedy)}.*"own_{key}"'):
            parse_case(having(path))
        parse_case(having(f"{path.removesuffix(key)}own_{key}"))


@pytest.mark.parametrize(
    ("key", "right"), [("labels", "y"), ("Y", "y"), ("data", "X"), ("model", "solution")]
)
def test_a_stand_in_for_a_missing_key_is_named(key, right):
    with pytest.raises(InputError, match=f'"{key}" .* Write "{right}"'):
        parse_case(having(key, without=right))


def test_the_users_own_keys_at_the_top_pass_in_silence():
    own = """: comment truth name story date data labels model meta columns version source notes
        author seed X_test y_hat resolution problem_id proof parts failure"""
    assert notes_on_keys(having(*paths_in(own))) == ()


@pytest.mark.parametrize(
    "own",
    [
        "problem: comment name solver tol max_iter seed n d n_features host shrinking dual note",
        "solution: comment objective n_iter n_support nSV score accuracy meta time status gap",
        "problem.kernel: comment cache_size",
        "solution.decision_function: comment",
        "solution: final_loss objective_value dual_objective best_iteration",
        "X: dtype",
    ],
)
def test_the_users_own_keys_further_in_are_listed(own):
    case = having(*paths_in(own))
    assert parse_case(case)[1].w.tolist() == [2]
    assert notes_on_keys(case) == (
        f"These keys of the case file were not read: {', '.join(paths_in(own))}.",
    )


@pytest.mark.parametrize("key", ["bia", "baias", "bias0", "bias_final", "b_avg", "finalBias2"])
def test_less_will_do_for_a_key_that_is_absent(key):
    with pytest.raises(InputError, match='Write "b"'):
        parse_case(having(f"solution.{key}"))
    parse_case(having(f"solution.own_{key}"))


def test_beside_the_key_itself_a_longer_name_is_the_users_own():
    assert "b_avg" in notes_on_keys(having("solution.b", "solution.b_avg"))[0]


def test_a_long_list_is_cut():
    (note,) = notes_on_keys(having(*(f"problem.setting{k}" for k in range(35))))
    assert note.endswith("problem.setting29 and 5 more.")


def test_another_kind_of_object_is_told_what_it_lacks():
    with pytest.raises(InputError, match='"shape" is missing'):
        parse_case(CASE | {"X": {"a": [0, 1], "b": [1, 0]}})
    with pytest.raises(InputError, match="svmcheck report"):
        parse_case({"format_version": 1, "kind": "audit", "problem": {}})
