"""The pytest function that runs a suite's items. The plugin only gathers their records."""

import os
import shlex
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from svmcheck.model import strict_json
from svmcheck.model.errors import InputError
from svmcheck.testing.suite.fitting import Fit
from svmcheck.testing.suite.plan import Item, Plan, plan_of
from svmcheck.testing.suite.records import Defect, ItemRecord
from svmcheck.testing.suite.running import Runner, unfinished
from svmcheck.testing.suite.sandbox import Sandbox
from svmcheck.testing.suite.solver_sources import Introduction, Pickled
from svmcheck.testing.suite.text import defect_text, printable

_RECORD = pytest.StashKey[ItemRecord]()
_RUNNER = pytest.StashKey[tuple[str, Runner]]()


def as_test(fit: Fit, declared: dict[str, Any]) -> Callable[..., None]:
    plan = plan_of(**declared)

    @pytest.mark.parametrize("svmcheck_item", plan.items, ids=lambda item: item.id)
    def test(svmcheck_item: Item, request: pytest.FixtureRequest) -> None:
        __tracebackhide__ = True
        try:
            record = _runner(request.node, fit).run(svmcheck_item)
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
    setup = plan.setup(name, shlex.quote(test.replace("::", ":")), command)
    record = node.stash.get(_RECORD, None) or unfinished(node.callspec.params["svmcheck_item"])
    return strict_json.dumps((setup, record))


def _plan(node: pytest.Function) -> Plan:
    plan: Plan = node.function._plan
    seed = node.config.getoption("svm_seed", None)
    return plan if seed is None else replace(plan, seed=seed)


def _runner(node: pytest.Function, fit: Fit) -> Runner:
    """One solver's process lives at a time, until another suite's item comes or pytest ends."""
    stash, test = node.config.stash, node.nodeid.partition("[")[0]
    if _RUNNER in stash and stash[_RUNNER][0] != test:
        stash[_RUNNER][1].bench.sandbox.close()
        del stash[_RUNNER]
    if _RUNNER not in stash:
        plan = _plan(node)
        runner = Runner(Sandbox(Pickled.of(fit), plan.timeout), plan, _introduction(node, fit))
        node.config.add_cleanup(runner.bench.sandbox.close)
        stash[_RUNNER] = test, runner
    return stash[_RUNNER][1]


def _introduction(node: pytest.Function, fit: Fit) -> Introduction:
    """How a snippet can reach the solver: by its own name if it has one, or through the test."""
    module, name = (getattr(fit.solver, key, "") for key in ("__module__", "__name__"))
    if getattr(sys.modules.get(module), name, None) is fit.solver:
        return Introduction({}, f"from {module} import {name}", name)
    name = node.originalname
    return Introduction({}, f"from {node.module.__name__} import {name}", f"{name}.fit")


def _conclude(record: ItemRecord) -> None:
    __tracebackhide__ = True
    if record.known is not None:
        pytest.xfail(record.known)
    if record.failure is not None:
        defect = Defect(failure=record.failure, items=(record.id,), known=None)
        pytest.fail(defect_text(defect), pytrace=False)
    if record.status == "inconclusive":
        pytest.skip(f"Inconclusive. {next(iter(record.reasons), 'No example was drawn.')}")
