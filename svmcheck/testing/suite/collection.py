"""`suite`: a solver as a test that pytest collects. The plugin only gathers the records."""

import os
import shlex
import sys
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from svmcheck.model import strict_json
from svmcheck.model.errors import InputError
from svmcheck.model.kernel import Kernel
from svmcheck.testing.suite.claims import OPTIMALITY
from svmcheck.testing.suite.defects import doubt
from svmcheck.testing.suite.imports import Imports, require_own_modules
from svmcheck.testing.suite.messages import Introduction, Live
from svmcheck.testing.suite.plan import Item, Plan, plan_of
from svmcheck.testing.suite.records import Defect, ItemRecord
from svmcheck.testing.suite.running import Runner, unfinished
from svmcheck.testing.suite.sandbox import Sandbox
from svmcheck.testing.suite.solver import DEFAULT_TIMEOUT, Solver
from svmcheck.testing.suite.text import defect_text, printable

_RECORD = pytest.StashKey[ItemRecord]()
_RUNNER = pytest.StashKey[tuple[object, Runner]]()


def suite(
    fit: Any,
    *,
    kernels: Iterable[str | Kernel] | None = None,
    loss: str | None = None,
    intercept: str | None = None,
    hard_margin: bool = False,
    weights: bool = False,
    profile: str = "standard",
    seed: int = 0,
    timeout: float = DEFAULT_TIMEOUT,
    known_failures: Mapping[str, str] | None = None,
) -> Callable[..., None]:
    """A test of a solver. Give it a name that starts with ``test_``, and pytest collects it.

    There is one item for each claim, family of data and kernel that applies. The solver runs in a
    process of its own. The test's attribute ``fit`` calls it in this one.

    Args:
        fit: A function from a `Problem` to a `Solution` or a fitted estimator. Or an unfitted
            scikit-learn-style estimator, whose C and kernel parameters are set for each problem.
        kernels: Among ``"linear"``, ``"rbf"``, ``"poly"`` and ``"conjunctions"``, whose
            parameters vary, or a `Kernel`, whose parameters do not. Linear by default.
        loss, intercept: As in `Problem`. Like ``kernels``, an estimator's own are the default.
        hard_margin: The solver takes C = ∞, and refuses inseparable data.
        weights: The solver heeds ``sample_weight``, zeros too.
        profile: ``"standard"``; ``"approximate"``, for stochastic gradients; or ``"harsh"``,
            which adds ill-conditioned data.
        seed: The same seed draws the same examples. ``pytest --svm-seed`` overrides it.
        timeout: The seconds that one fit may take.
        known_failures: A reason for each failure to be expected, keyed by a pattern of item ids,
            such as ``"*-rescaled-*"``, or by a cause.

    >>> import svmcheck
    >>> test_reference = svmcheck.suite(svmcheck.solve, kernels=["linear", "rbf"])
    >>> test_reference.fit(svmcheck.Problem([[0], [1]], [-1, 1], C=10)).w
    array([2.])
    """
    solver = Solver(fit)
    kernels = kernels if kernels is None or isinstance(kernels, str | Kernel) else _listed(kernels)
    stated = {"kernels": kernels, "loss": loss, "intercept": intercept}
    declared = solver.declared | {key: value for key, value in stated.items() if value is not None}
    declared |= {"hard_margin": hard_margin, "weights": weights, "profile": profile}
    declared |= {"seed": seed, "timeout": timeout, "known_failures": known_failures}
    return _as_test(solver, declared)


def _listed(kernels: Any) -> Any:
    return list(kernels) if isinstance(kernels, Iterable) else kernels


def _as_test(fit: Solver, declared: dict[str, Any]) -> Callable[..., None]:
    plan = plan_of(**declared)

    @pytest.mark.parametrize("svmcheck_item", plan.items, ids=lambda item: item.id)
    def test(svmcheck_item: Item, request: pytest.FixtureRequest) -> None:
        __tracebackhide__ = True
        try:
            runner = _runner(request.node, fit)
            record = runner.run(svmcheck_item)
            alone = request.config.getoption("svm_cases", None) is None
            if alone and record.status != "fail" and (reason := _doubt(runner)):
                pytest.fail(f"Inconclusive. {reason}", pytrace=False)
        except InputError as error:
            raise pytest.fail.Exception(printable(str(error)), pytrace=False) from None
        request.node.stash[_RECORD] = record
        _conclude(record)

    vars(test).update(fit=fit, _declared=declared, _plan=plan)
    return test


def progress(node: Any) -> str:
    """As JSON: the suite that a node belongs to, and what is known of the node so far."""
    plan = _plan(node)
    path = Path(os.path.relpath(node.path, node.config.invocation_params.dir)).as_posix()
    test = f"{path}::{node.originalname}"
    name = node.originalname.removeprefix("test").lstrip("_") or node.originalname
    command = f"pytest {shlex.quote(test)} --svm-seed {plan.seed}"
    setup = plan.setup(name + _variant(node), shlex.quote(test.replace("::", ":")), command)
    record = node.stash.get(_RECORD, None) or unfinished(node.callspec.params["svmcheck_item"])
    return strict_json.dumps((setup, record))


def _plan(node: pytest.Function) -> Plan:
    plan: Plan = node.function._plan
    seed = node.config.getoption("svm_seed", None)
    return plan if seed is None else replace(plan, seed=seed)


def _runner(node: pytest.Function, fit: Solver) -> Runner:
    """One solver's process lives at a time, until another suite's item comes or pytest ends."""
    stash, test = node.config.stash, (node.parent, node.originalname, _variant(node))
    if _RUNNER in stash and stash[_RUNNER][0] != test:
        stash[_RUNNER][1].tested.sandbox.close()
        del stash[_RUNNER]
    imports = Imports.here([*_conftests(node), node.module], node.config.invocation_params.dir)
    if _RUNNER in stash:
        stash[_RUNNER][1].tested.sandbox.follow(Live(fit, imports))
    else:
        require_own_modules(node.module)
        plan = _plan(node)
        runner = Runner(Sandbox(Live(fit, imports), plan.timeout), plan, _introduction(node, fit))
        node.config.add_cleanup(runner.tested.sandbox.close)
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
    module, name = (getattr(fit.solver, key, "") for key in ("__module__", "__name__"))
    if getattr(sys.modules.get(module), name, None) is fit.solver:
        return Introduction({}, f"from {module} import {name}", name)
    name = node.originalname
    return Introduction({}, f"from {node.module.__name__} import {name}", f"{name}.fit")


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
