"""`suite`: a solver as a test that pytest collects. The plugin only gathers the records."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from types import ModuleType
from typing import Any, Literal

import pytest

from svmcheck.model import strict_json
from svmcheck.model.errors import InputError
from svmcheck.model.file_names import path_from
from svmcheck.model.kernel import Kernel
from svmcheck.runtime.shell import pasted
from svmcheck.testing.suite import strays
from svmcheck.testing.suite.baseline import require_same_kind, unusable
from svmcheck.testing.suite.claims import OPTIMALITY
from svmcheck.testing.suite.defects import doubt
from svmcheck.testing.suite.plan import Item, Plan, plan_of
from svmcheck.testing.suite.process.command import Command
from svmcheck.testing.suite.process.imports import Imports, require_own_modules
from svmcheck.testing.suite.process.messages import Introduction, Live, Named
from svmcheck.testing.suite.process.reaching import reach
from svmcheck.testing.suite.process.sandbox import Sandbox
from svmcheck.testing.suite.process.solver import DEFAULT_TIMEOUT, Solver
from svmcheck.testing.suite.records import Defect, ItemRecord
from svmcheck.testing.suite.running import Runner, unfinished
from svmcheck.testing.suite.text import defect_text, printable

_RECORD = pytest.StashKey[ItemRecord]()
_RUNNER = pytest.StashKey[tuple[object, Runner]]()

_CALLED = f"A suite cannot be called, or be part of a unittest.TestCase. {strays.HOW_TO_RUN}"


def suite(
    fit: Any,
    *,
    kind: str | None = None,
    nu: bool | None = None,
    multiclass: str | Literal[False] | None = None,
    kernels: Iterable[str | Kernel] | None = None,
    loss: str | None = None,
    intercept: str | None = None,
    hard_margin: bool = False,
    weights: bool = False,
    profile: str = "standard",
    tol: float | None = None,
    baseline: Any = None,
    seed: int = 0,
    timeout: float = DEFAULT_TIMEOUT,
    known_failures: Mapping[str, str] | None = None,
) -> Callable[..., None]:
    """Tests of an SVM solver, for pytest: ``test_my_solver = svmcheck.suite(fit)``.

    They check the solver's answers to hundreds of small generated problems. A wrong answer is
    shrunk to a few rows, and reported with its likely cause. The options say what the solver
    supports, and nothing else is tested.

    Give the result a name that starts with ``test_``, at the top level of a test file or in a
    plain test class. A suite that a test file or a test builds otherwise would test nothing, so
    pytest fails it. Each test has an id such as ``optimality-shifted-rbf``, for ``-k``: what is
    checked, on which data, with which kernel. If too few fits can be shown to be optimal, as when
    ``fit`` gives only labels, the suite is inconclusive, which counts as one more failed test.

    Args:
        fit: A function that takes a `Problem`, and returns a `Solution`, a fitted estimator or the
            path of a model file. ``problem.X`` is dense, and a classifier's ``problem.y`` is ±1.
            Or a `command`, for a program in any language.
            Or an unfitted estimator in scikit-learn's style. A copy is fitted to each problem,
            with its ``C``, ``epsilon``, ``nu`` and kernel parameters set; one like `SGDClassifier`
            gets ``alpha`` = 1/(C·n). Its own kind, kernel, loss, intercept and multiclass scheme
            are the defaults below.
        kind: ``"classification"``, the default; ``"regression"``; or ``"one_class"``. If an
            estimator has no scikit-learn tag, its kind is guessed from its class's name, and then
            from its parameters.
        nu: True if the solver takes ν, in place of a classifier's C or a regression's ε. The
            suite chooses the values. The scales are LIBSVM's, with s the weights: ν-SVC and one
            class have 0 ≤ αᵢ ≤ sᵢ and Σα = ν·Σs. ν-SVC then divides α and b by its margin ρ, and
            one class has b = −ρ. ν-SVR has Σ(α + α*) = ν·C·Σs.
        multiclass: ``"ovo"`` (one against one) or ``"ovr"`` (one against the rest) adds tests that
            give ``fit`` a `MulticlassProblem` of 3 to 5 classes. It returns a fitted model, or a
            list with an answer for each of ``problem.parts``. A model is read by its
            ``estimators_``, or by the rows of ``coef_`` or ``dual_coef_`` and the columns of
            ``decision_function``, in the order of the parts. Its ``predict`` must follow their
            vote, though a tie may go either way. False keeps an estimator to two classes.
        kernels: Any of ``"linear"``, the default, ``"rbf"``, ``"poly"`` and ``"conjunctions"``.
            Their parameters vary from problem to problem; give a `Kernel` to fix them.
        loss: ``"hinge"``, the default, or ``"squared_hinge"``.
        intercept: ``"free"``, the default; ``"penalized"``, as in LIBLINEAR; or ``"none"``. The
            problems with ν have only the default loss and intercept.
        hard_margin: True if a classifier takes C = ∞, and then raises an exception or returns
            None where the classes cannot be separated.
        weights: True if the solver uses ``problem.sample_weight``, weights of 0 included.
        profile: How hard the problems are. ``"standard"`` is for SMO and QP solvers.
            ``"approximate"`` is for stochastic gradients: it has easy data, and catches a wrong
            sign or a factor of 2, but can miss an error of 20%. Return w and b alone, and give
            the solver a fixed number of passes: 300 shuffled ones are enough without an intercept,
            and Pegasos needs about 2,000. `SGDRegressor` needs ``learning_rate="optimal"``.
            ``"harsh"`` adds ill-conditioned data, on which most float64 solvers fail.
        tol: The tolerance of each verdict, as in `check`: by default 0.01, or 0.1 under
            ``"approximate"``. The data stays the same.
        baseline: A correct version of an algorithm that may itself stop short, such as a course's
            simplified SMO. It is given like ``fit``. A wrong answer then counts only where the
            baseline passes in each of several runs, and the solver keeps failing. An α that breaks
            its constraints always counts. A pass then means "no worse than the baseline".
        seed: The same seed draws the same data. ``pytest --svm-seed`` overrides it.
        timeout: The seconds that one fit may take. Raise it if the solver compiles on first use.
        known_failures: Failures to expect, each with its reason, as in ``{"*-rescaled-*": "uses a
            fixed cut-off"}``. A key may hold ``*`` and ``?``, and is matched against a test's id
            and the name of its defect, such as ``wrong_C``. ``not_converged`` also covers
            ``absolute_cutoff``, ``zero_curvature`` and ``stopped_early``.

    Returns:
        The test function. It runs the solver in another process, which contains a crash or a
        hang. Its attribute ``fit`` calls the solver in this one.

    Raises:
        InputError: At once, for a bad option, or a ``fit`` that is none of the above.

    >>> import svmcheck
    >>> test_reference = svmcheck.suite(svmcheck.solve, kernels=["linear", "rbf"])
    >>> test_reference.fit(svmcheck.Problem([[0], [1]], [-1, 1], C=10)).w
    array([2.])
    """
    solver = Solver(fit)
    kernels = kernels if kernels is None or isinstance(kernels, str | Kernel) else _listed(kernels)
    stated: dict[str, Any] = {"kernels": kernels, "loss": loss, "intercept": intercept}
    stated |= {"kind": kind, "nu": nu, "multiclass": multiclass, "tol": tol}
    declared = solver.declared | {key: value for key, value in stated.items() if value is not None}
    declared |= {"hard_margin": hard_margin, "weights": weights, "profile": profile}
    declared |= {"seed": seed, "timeout": timeout, "known_failures": known_failures}
    test = _as_test(solver, declared, baseline)
    strays.note(vars(test)["fit"], sys._getframe(1))
    return test


def _baseline(given: Any, plan: Plan) -> Solver:
    try:
        baseline = Solver(given)
        require_same_kind(baseline.declared, plan)
    except InputError as error:
        raise unusable(error) from None
    return baseline


def _listed(kernels: Any) -> Any:
    return list(kernels) if isinstance(kernels, Iterable) else kernels


def _as_test(fit: Solver, declared: dict[str, Any], other: Any) -> Callable[..., None]:
    plan = plan_of(**declared)
    baseline = None if other is None else _baseline(other, plan)

    def test(*_: object, **fixtures: Any) -> None:
        __tracebackhide__ = True
        if "svmcheck_item" not in fixtures:
            raise InputError(_CALLED)
        _test(fixtures["svmcheck_item"], fixtures["request"], fit, baseline)

    declared = declared | ({} if baseline is None else {"baseline": _name(baseline)})
    vars(test).update(fit=strays.Fit(fit.solver), baseline=baseline, _declared=declared)
    vars(test).update(_plan=plan, __signature__=inspect.signature(_as_pytest_sees_it))
    pytest.mark.parametrize("svmcheck_item", plan.items, ids=lambda item: item.id)(test)
    return test


def _as_pytest_sees_it(self: object = None, /, *, svmcheck_item: Item, request: Any) -> None:
    """A function in a module, and a method in a class: pytest skips a positional-only `self`."""


def _test(item: Item, request: pytest.FixtureRequest, fit: Solver, baseline: Solver | None) -> None:
    __tracebackhide__ = True
    try:
        runner = _runner(request.node, [fit] if baseline is None else [fit, baseline])
        record = runner.run(item)
        alone = request.config.getoption("svm_cases", None) is None
        if alone and record.status != "fail" and (reason := _doubt(runner)):
            pytest.fail(f"Inconclusive. {reason}", pytrace=False)
    except InputError as error:
        raise pytest.fail.Exception(printable(str(error)), pytrace=False) from None
    request.node.stash[_RECORD] = record
    _conclude(record)


def _name(fit: Solver) -> str:
    return str(getattr(fit.solver, "__name__", None) or f"{fit.solver!r:.80}")


def _path(node: pytest.Function) -> list[str]:
    """The names that lead from the module to the test, through any classes."""
    classes = [parent.name for parent in node.listchain() if isinstance(parent, pytest.Class)]
    return [*classes, node.originalname]


def progress(node: Any) -> str:
    """As JSON: the suite that a node belongs to, and what is known of the node so far."""
    plan = _plan(node)
    path = path_from(node.config.invocation_params.dir, node.path)
    names = _path(node)
    *classes, own = names
    name = ".".join([*classes, own.removeprefix("test").lstrip("_") or own]) + _variant(node)
    command = f"pytest {pasted('::'.join([path, *names]))} --svm-seed {plan.seed}"
    setup = plan.setup(name, Named(path, ".".join(names)).target, command)
    setup = replace(setup, baseline=node.function._declared.get("baseline"))
    record = node.stash.get(_RECORD, None) or unfinished(node.callspec.params["svmcheck_item"])
    return strict_json.dumps((setup, record))


def _plan(node: pytest.Function) -> Plan:
    plan: Plan = node.function._plan
    seed = node.config.getoption("svm_seed", None)
    return plan if seed is None else replace(plan, seed=seed)


def _runner(node: pytest.Function, solvers: list[Solver]) -> Runner:
    """One solver's process lives at a time, until another suite's item comes or pytest ends."""
    stash, test = node.config.stash, (node.parent, node.originalname, _variant(node))
    if _RUNNER in stash and stash[_RUNNER][0] != test:
        stash[_RUNNER][1].close()
        del stash[_RUNNER]
    imports = Imports.here([*_conftests(node), node.module], node.config.invocation_params.dir)
    if _RUNNER in stash:
        for sandbox, solver in zip(stash[_RUNNER][1].sandboxes, solvers, strict=True):
            sandbox.follow(Live(solver, imports))
    else:
        require_own_modules(node.module)
        plan = _plan(node)
        own, *baseline = (Sandbox(Live(solver, imports), plan.timeout) for solver in solvers)
        runner = Runner(own, plan, _introduction(node, solvers[0]), *baseline)
        node.config.add_cleanup(runner.close)
        stash[_RUNNER] = test, runner
    return stash[_RUNNER][1]


def _variant(node: pytest.Function) -> str:
    """The other parameters of an item, such as a fixture's. They may make it another solver."""
    item: Any = node.callspec.params["svmcheck_item"]
    others = node.callspec.id.replace(item.id, "", 1).strip("-")
    return others and f"[{others}]"


def _conftests(node: pytest.Function) -> list[ModuleType]:
    """Those that apply to the node, outermost first."""
    files = [str(folder / "conftest.py") for folder in reversed(node.path.parents)]
    plugins = map(node.config.pluginmanager.get_plugin, files)
    return [plugin for plugin in plugins if isinstance(plugin, ModuleType)]


def _introduction(node: pytest.Function, fit: Solver) -> Introduction:
    """How a snippet can reach the solver: by its own name if it has one, or through the test."""
    home, name = (getattr(fit.solver, key, "") for key in ("__module__", "__name__"))
    module, start = sys.modules.get(home), node.config.invocation_params.dir
    if isinstance(fit.solver, Command):
        return Introduction(callee=repr(fit.solver))
    if module is not None and home != "__main__" and getattr(module, name, None) is fit.solver:
        return Introduction({}, *reach(module, name, start))
    return Introduction({}, *reach(node.module, ".".join([*_path(node), "fit"]), start))


@lru_cache(maxsize=1)
def _doubt(runner: Runner) -> str | None:
    """Without the plugin nothing sees the run as a whole, so each process has to make sure."""
    return doubt([runner.run(item) for item in runner.plan.items if item.claim is OPTIMALITY])


def _conclude(record: ItemRecord) -> None:
    __tracebackhide__ = True
    if record.known is not None:
        pytest.xfail(record.known)
    if record.failure is not None:
        defect = Defect(failure=record.failure, items=(record.id,), known=None)
        pytest.fail(defect_text(defect), pytrace=False)
    if record.status == "inconclusive":
        pytest.skip(f"Inconclusive. {next(iter(record.reasons), 'No example was drawn.')}")
