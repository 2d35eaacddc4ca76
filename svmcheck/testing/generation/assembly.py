"""From options to a problem: draw a setting, pick a family that fits it, and build the data."""

from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from svmcheck.model.errors import InputError
from svmcheck.model.kernel import kernel_matrix
from svmcheck.model.problem import Problem
from svmcheck.testing.generation import nu
from svmcheck.testing.generation.families import DEGENERATE, POLYNOMIALS, Family
from svmcheck.testing.generation.formulations import EPSILON_SVR, WITH_C
from svmcheck.testing.generation.grid import Table, draw_point, draw_table, outputs
from svmcheck.testing.generation.options import ANY_C, SOFT_C, Options, Setting

MAX_IGNORED_ROWS = 2

SHUFFLES = st.integers(0, 99)
"""A seed for the order of the rows, 0 to keep it. A drawn permutation hampers shrinking."""

SATURATING_SCORE = 0.5
"""Every α is at its bound if |f| < 1 there. Half of that leaves room for the rounding of K."""


def of_family(family: Family, options: Options) -> st.SearchStrategy[Problem]:
    """One family, which refuses whatever would break its promise."""
    _refuse(family, family.lacks_room(options.min_size, options.max_size, options.max_features))
    if family.C is not None and options.C is not None:
        _refuse(family, f"its own C = {family.C:g}, so leave C out")
    default_C = SOFT_C if family.soft else ANY_C
    default_kernels = POLYNOMIALS if family.kernel == "poly" else None

    @st.composite
    def problems(draw: st.DrawFn) -> Problem:
        setting = options.draw_setting(draw, default_C, default_kernels, family.formulations[0])
        _refuse(family, family.lacks(setting))
        return _draw_problem(draw, family, setting)

    return problems()


def mixture(families: tuple[Family | None, ...], options: Options) -> st.SearchStrategy[Problem]:
    """One of several families that fits the setting, where None is any degenerate one."""

    @st.composite
    def problems(draw: st.DrawFn) -> Problem:
        setting = options.draw_setting(draw)
        # Drawn even when unused, so that a change of family leaves the later choices in place.
        degenerate = draw(st.sampled_from([f for f in DEGENERATE.values() if not f.lacks(setting)]))
        fitting = [family for family in families if not (family and family.lacks(setting))]
        return _draw_problem(draw, draw(st.sampled_from(fitting)) or degenerate, setting)

    return problems()


def _refuse(family: Family, need: str | None) -> None:
    if need:
        raise InputError(f"The family {family.name!r} needs {need}.")


def _draw_problem(draw: st.DrawFn, family: Family, setting: Setting) -> Problem:
    shuffle = draw(SHUFFLES)
    ignored, sizes = _draw_sizes(draw, family, setting)
    min_features = sizes[0] + 1 if family.wide else family.features
    table = draw_table(draw, setting, sizes[0], sizes[-1], min_features)
    if family.wide:
        table = table.take(list(range(min(len(table.y), table.X.shape[1] - 1))))
    table = family.build(draw, setting, table)
    setting = _with_parameter(draw, family, setting, table)
    table = _with_ignored_rows(draw, setting, table, ignored)
    if setting.lifted:
        table.X = np.column_stack([table.X, np.ones(len(table.y))])
    if family.saturated:
        table, setting = _saturated(table, setting)
    if shuffle:  # the constructions keep their special rows in front
        table = table.take(np.random.default_rng(shuffle).permutation(len(table.y)).tolist())
    arguments = _arguments(table, replace(setting, C=family.C or setting.C))
    # Hypothesis prints what `builds` made as the call, so a failure shows its data.
    return draw(st.builds(Problem, **{name: st.just(value) for name, value in arguments.items()}))


def _draw_sizes(draw: st.DrawFn, family: Family, setting: Setting) -> tuple[int, range]:
    """How many rows have weight 0, and how many others there may then be."""
    low, high, d = setting.min_size, setting.max_size, setting.free_features
    ignored = draw(st.integers(0, MAX_IGNORED_ROWS)) if setting.weighted else 0
    while not (sizes := family.sizes(low - ignored, high - ignored, d)):
        ignored -= 1
    return ignored, sizes


def _with_parameter(draw: st.DrawFn, family: Family, setting: Setting, table: Table) -> Setting:
    """With the ν or the ε that has to wait for the data."""
    if setting.formulation.nu and setting.nu is None:
        return replace(setting, nu=(family.parameter or nu.ordinary)(draw, setting, table))
    if family.parameter and setting.formulation is EPSILON_SVR:
        return replace(setting, epsilon=family.parameter(draw, setting, table))
    return setting


def _with_ignored_rows(draw: st.DrawFn, setting: Setting, table: Table, count: int) -> Table:
    """Rows of weight 0 lie anywhere, so a solver that heeds them solves another problem."""
    points = [draw_point(draw, table.X.shape[1]) for _ in range(count)]
    labels = [draw(outputs(setting.kind)) for _ in range(count)]
    return Table(
        np.vstack([table.X, *points]),
        np.append(table.y, labels),
        np.append(table.weight, np.zeros(count)),
    )


def _saturated(table: Table, setting: Setting) -> tuple[Table, Setting]:
    """With αᵢ = Cᵢ and b = 0, |f(xᵢ)| ≤ Σⱼ Cⱼ|Kᵢⱼ|. Scale C, or else X, until that is small."""
    C, X = setting.C, table.X
    reach = (np.abs(kernel_matrix(setting.kernel, X, X)) @ table.weight).max()
    while C * reach > SATURATING_SCORE:
        if "C" in setting.given:
            X, reach = X / 2, reach / 4
        else:
            C /= 2
    return replace(table, X=X), replace(setting, C=C)


def _arguments(table: Table, setting: Setting) -> dict[str, Any]:
    """The shortest call that builds the problem."""
    arguments: dict[str, Any] = {"X": (table.X + 0.0).tolist()}  # adding 0 turns −0 into 0
    if setting.kind != "one_class":
        arguments["y"] = (
            table.y + 0.0 if setting.kind == "regression" else table.y.astype(int)
        ).tolist()
    if setting.formulation in WITH_C or setting.C != 1:
        arguments["C"] = setting.C
    if not setting.linear:
        arguments["kernel"] = setting.kernel
    if setting.loss != "hinge":
        arguments["loss"] = setting.loss
    if setting.intercept != "free":
        arguments["intercept"] = setting.intercept
    if setting.weighted:
        arguments["sample_weight"] = table.weight.tolist()
    form = {"kind": setting.kind, "epsilon": setting.epsilon, "nu": setting.nu}
    return arguments | {
        k: value for k, value in form.items() if value not in (None, "classification")
    }
