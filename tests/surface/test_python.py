"""The names, signatures, attributes and strings that scripts rely on."""

import doctest
import inspect
import json
import math
import re
import sys
from importlib import import_module
from operator import attrgetter
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import pytest
from sklearn.svm import SVC, LinearSVC, NuSVC

import svmcheck
from svmcheck import Problem, Solution
from svmcheck.diagnosis.hypotheses import CAUSES
from svmcheck.judge.residual import Verdict
from svmcheck.model.kernel import PARAMETERS
from svmcheck.model.problem import Intercept, Kind, Loss
from svmcheck.records.audit import Status
from svmcheck.report.saved import KINDS
from svmcheck.solvers.solve import METHODS
from svmcheck.testing.claims import runner
from svmcheck.testing.suite import claims
from svmcheck.testing.suite.examples import families, profiles
from svmcheck.theory.catalogue import select
from tests.surface import promise
from tests.surface.promise import assert_as_promised, assert_called_as_promised

X, Y = [[0.0], [1.0], [3.0], [4.0], [7.0], [8.0]], [0, 0, 1, 1, 1, 1]
PUBLIC = [*svmcheck.__all__, *(f"strategies.{name}" for name in svmcheck.strategies.__all__)]


def named(name):
    return attrgetter(name)(svmcheck)


def raised(problem):
    with pytest.raises((svmcheck.NotSeparableError, svmcheck.SolverError)) as caught:
        svmcheck.solve(problem)
    return caught.value


def members(value, beyond):
    return {name for name in dir(value) if name[0] != "_"} - set(dir(beyond))


@pytest.fixture(scope="module")
def handed_out():
    """One of everything that a user is given, with what it has from a base that is not ours."""
    problem, three = Problem(X, Y), [0, 0, 1, 1, 2, 2]
    result = svmcheck.audit(SVC().fit(X, Y), X, Y)
    loo = svmcheck.leave_one_out(problem)
    with svmcheck.watch() as seen:
        pass
    return {
        "Watch": (seen, object),
        "Problem": (problem, object),
        "MulticlassProblem": (classes := svmcheck.MulticlassProblem(X, three), object),
        "MulticlassProblem.parts": (classes.parts[0], tuple),
        "command": (svmcheck.command([sys.executable]), object),
        "Kernel": (problem.kernel, object),
        "Solution": (Solution(w=[1]), object),
        "Optimum": (svmcheck.solve(problem), object),
        "Result": (result, object),
        "Result.problem": (result.problem, object),
        "Result.impact": (svmcheck.check(problem, Solution(w=[1], b=0)).impact, object),
        "Result.support_vectors": (result.support_vectors, object),
        "Result.objective_bounds": (result.objective_bounds, tuple),
        "Result.parts": (svmcheck.audit(SVC().fit(X, three), X, three).parts[0], result),
        "Finding": (result.findings[0], object),
        "Repair": (result.repair(), object),
        "LeaveOneOut": (loo, object),
        "LeaveOneOut.bounds": (loo.bounds[0], object),
        "InputError": (svmcheck.InputError(), ValueError),
        "NotSeparableError": (raised(Problem([[0], [0]], [0, 1], C=math.inf)), ValueError),
        "SolverError": (raised(Problem([[0], [1e-200]], [0, 1], C=math.inf)), RuntimeError),
        "suite": (svmcheck.suite(svmcheck.solve), SimpleNamespace(pytestmark=[])),
    }


@pytest.mark.parametrize("module", promise.NAMES)
def test_names(module):
    assert_as_promised(import_module(module).__all__, promise.NAMES[module])


def test_type_checkers_find_each_name_where_python_does():
    source = Path(svmcheck.__file__).read_text("utf-8")
    lines = re.findall(r"from (svmcheck\.\S+) import (.+)", source)
    seen = {n: getattr(import_module(home), n) for home, names in lines for n in names.split(", ")}
    assert seen == {name: named(name) for name in svmcheck.__all__}


def test_a_misspelt_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="'svmcheck' has no attribute 'Probelm'"):
        svmcheck.Probelm  # noqa: B018
    assert dir(svmcheck) == sorted(svmcheck.__all__)


@pytest.mark.parametrize("name", [name for name in PUBLIC if callable(named(name))])
def test_each_name_has_an_example(name):
    assert doctest.DocTestParser().get_examples(named(name).__doc__)


@pytest.mark.parametrize("name", promise.SIGNATURES)
def test_signatures(name):
    assert_called_as_promised(named(name), promise.SIGNATURES[name])


def test_every_function_method_and_class_is_pinned():
    classes = [name for name in PUBLIC if inspect.isclass(named(name))]
    methods = [f"{cls}.{name}" for cls in classes for name in members(named(cls), object)]
    functions = {name for name in (*PUBLIC, *methods) if inspect.isfunction(named(name))}
    assert functions <= promise.SIGNATURES.keys()
    assert set(classes) <= promise.MEMBERS.keys()


@pytest.mark.parametrize("name", promise.MEMBERS)
def test_attributes_and_methods(handed_out, name):
    assert_as_promised(members(*handed_out[name]), promise.MEMBERS[name])


@pytest.mark.parametrize(
    ("name", "base"),
    [
        ("InputError", ValueError),
        ("NotSeparableError", ValueError),
        ("SolverError", RuntimeError),
        ("Optimum", Solution),
        ("Result.parts", svmcheck.Result),
        ("Result.objective_bounds", tuple),
    ],
)
def test_base_classes(handed_out, name, base):
    assert isinstance(handed_out[name][0], base)


def test_every_interval_is_a_pair_with_named_ends(handed_out):
    result, best = handed_out["Result"][0], handed_out["Optimum"][0]
    bare = svmcheck.SolverError("Nothing was certified.")
    for ends in (result.b_bounds, best.b_interval, best.objective_bounds, bare.objective_bounds):
        assert ends == (ends.low, ends.high)


@pytest.mark.parametrize("name", ["Result", "LeaveOneOut"])
def test_json_keys_are_the_attribute_names(handed_out, name):
    record = handed_out[name][0]
    attributes = [
        key for key in promise.MEMBERS[name].split() if not callable(getattr(record, key))
    ]
    assert_as_promised(json.loads(record.to_json()), attributes)


def findings():
    fits = ((LinearSVC().fit(X, Y), True), (NuSVC().fit(X, Y), False))
    return [f.claim for fit, loo in fits for f in svmcheck.audit(fit, X, Y, loo=loo).findings]


STRINGS = {
    "verdicts": lambda: get_args(Verdict),
    "statuses": lambda: [word for literal in get_args(Status) for word in get_args(literal)],
    "causes": lambda: CAUSES,
    "findings": findings,
    "kernels": lambda: PARAMETERS,
    "losses": lambda: get_args(Loss),
    "intercepts": lambda: get_args(Intercept),
    "problem kinds": lambda: get_args(Kind),
    "methods": lambda: METHODS,
    "result kinds": lambda: KINDS,
    "leave-one-out bounds": lambda: [b.name for b in svmcheck.leave_one_out(Problem(X, Y)).bounds],
    "strategy families": lambda: svmcheck.strategies.FAMILIES,
    "suite profiles": lambda: profiles.PROFILES,
    "suite claims": lambda: [claim.id for claim in claims.CLAIMS],
    "suite families": lambda: families.FAMILIES,
    "theory profiles": lambda: runner.PROFILES,
    "theory claims": lambda: [claim.id for claim in select(())],
}


@pytest.mark.parametrize("kind", promise.STRINGS)
def test_strings(kind):
    assert_as_promised(STRINGS[kind](), promise.STRINGS[kind])
