"""The solver's process runs what pytest holds.

Here two sets of modules take turns in this process, where a failure is easy to read.
"""

import importlib
import os
import random
import re
import sys
import textwrap
import types

import pytest

from svmcheck import InputError
from svmcheck.testing.suite.process.imports import Imports, module_from
from svmcheck.testing.suite.process.messages import Mirror
from svmcheck.testing.suite.process.mirror import Changes

SOLVER = """
import contextvars, ctypes, dataclasses, enum, functools, threading, types, unittest.mock
from random import shuffle

TOL, CONFIG, LOCK, UNSET, LIBRARY = 1, {"tol": 1, "modes": {"a", "b"}}, threading.Lock(), object(), ctypes.pythonapi
ALIAS, OPTIONS = CONFIG, types.SimpleNamespace(tol=1)
GRID, HERE, SCALE = [1, 2.0], threading.local(), contextvars.ContextVar("scale", default=1)

class Mode(enum.Enum):
    FAST = 1

@dataclasses.dataclass
class Solver:
    steps: int = 1
    tol = 1

    @property
    def gap(self):
        return self.tol

    @staticmethod
    def price():
        return 1

@functools.cache
def kernel():
    return 1

def step(size=1, start=UNSET):
    return size if start is UNSET else None

SHARED = Solver()

def fit(problem):
    with LOCK:
        return TOL * CONFIG["tol"] * OPTIONS.tol * step() * kernel() * SHARED.gap * SHARED.steps * GRID[0] * getattr(HERE, 'tol', 1) * SCALE.get()
"""  # noqa: E501


class Project:
    def __init__(self, folder):
        self.folder, self.others = folder, {}

    def write(self, name, source):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(textwrap.dedent(source))
        importlib.invalidate_caches()

    def swap(self):
        names = [name for name in sys.modules if name.startswith("own_")]
        leaving = {name: sys.modules.pop(name) for name in names}
        sys.modules.update(self.others)
        self.others = leaving

    def mirrored(self, solver, first=(), home=""):
        """What the solver returns, among modules that are imported afresh."""
        imports = Imports.here(first)
        for name in imports.places.keys() - {"random"}:
            if not name.startswith("own_"):
                del imports.places[name]

        def ask(holdings):
            self.swap()
            changes = Changes.between(holdings, solver)
            self.swap()
            return changes

        self.swap()
        fit, _ = (mirror := Mirror(imports, home)).load(ask)
        while True:
            try:
                answer = fit(None)
            except Exception as error:
                answer = error
            if not mirror.caught_up(ask):
                return answer


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "meta_path", sys.meta_path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.syspath_prepend(tmp_path)
    made = Project(tmp_path)
    made.write("own_solver.py", SOLVER)
    yield made
    made.others = {}
    made.swap()


def solver_after(change=""):
    module = importlib.import_module("own_solver")
    exec(change, vars(module))
    return module


@pytest.mark.parametrize(
    "change",
    [
        "TOL = 7",
        "CONFIG['tol'] = 7",
        "OPTIONS.tol = 7",
        "Solver.tol = 7",
        "SHARED.steps = 7",
        "Solver.gap = property(lambda self: 7)",
        "step.__defaults__ = 7, UNSET",
        "step = (lambda old: lambda: 7 * old())(step)",
        "step = functools.partial(step, 7)",
        "step = functools.singledispatch(lambda x: 7).dispatch(int).__get__(1)",
        "kernel = functools.cache(lambda: 7)",
        "OPTIONS = types.ModuleType('own_solver'); OPTIONS.tol = 7",
        "del TOL; import builtins; fit = lambda problem: globals().get('TOL', 7)",
        "CONFIG['tol'] = 2; step = lambda: ALIAS.update(tol=7) or 3.5",
        "TOL = 7; LIBRARY = (row for row in ()); Mode.FAST._value_ = 2",
        "SHARED.steps = 7; SHARED.locks = threading.Lock(), threading.RLock()",
        "import sys; CONFIG.update(tol=7, log=sys.stdout)",
        "GRID[0] = 7",
    ],
)
def test_what_was_set_after_the_import_is_carried_over(project, change):
    assert project.mirrored(solver_after(change).fit) == 7


@pytest.mark.parametrize(
    "change",
    [
        "CONFIG['rows'] = (row for row in ())",
        "SHARED.rows = (row for row in ())",
        "HERE.tol = 7",
        "SCALE.set(7)",
    ],
)
def test_what_cannot_be_carried_over_fails_the_fit_that_uses_it(project, change):
    error = project.mirrored(solver_after(change).fit)
    assert isinstance(error, InputError)
    assert re.search(r"own_solver\.\w+ has changed since", str(error))


LAZY = """
import concurrent.futures, sys
POOL, HANDLES = None, {}

def fit(problem, log=sys.stderr):
    global POOL
    if POOL is None:
        POOL = concurrent.futures.ThreadPoolExecutor(1)
    if "rows" not in HANDLES:
        HANDLES["rows"] = (7 for _ in range(9))
    print("fitting", file=log)
    return POOL.submit(next, HANDLES["rows"]).result()
"""


def test_what_the_solver_makes_on_its_first_call_it_makes_again(project):
    project.write("own_solver.py", LAZY)
    fit = solver_after().fit
    assert fit(None) == 7
    assert project.mirrored(fit) == 7


def test_a_file_that_was_edited_since_runs_as_it_was(project):
    fit = solver_after().fit
    project.write("own_solver.py", SOLVER.replace("return 1", "return 7").replace("return T", "T"))
    assert project.mirrored(fit) == 1


def test_the_generator_that_is_seeded_is_not_replaced_by_a_copy(project):
    module = solver_after("fit = lambda problem: shuffle")
    assert project.mirrored(module.fit).__self__ is random.shuffle.__self__


def test_a_module_that_fit_imports_is_pytests_though_another_now_shadows_it(project):
    solver_after("TOL = 7")
    project.write("other/own_solver.py", "raise ImportError")
    sys.path.insert(0, "other")
    assert project.mirrored(lambda _: importlib.import_module("own_solver").fit(None)) == 7


def test_an_import_in_fit_that_would_find_another_folders_module_is_refused(project):
    project.write("own_test.py", "def fit(problem): import own_late")
    for name in ("own_late.py", "other/own_late.py"):
        project.write(name, "")
    test = importlib.import_module("own_test")
    assert project.mirrored(test.fit, [test]) is None
    project.swap()
    project.others = {}
    sys.path.insert(0, "other")
    assert f"gives other{os.sep}own_late.py, and not" in str(project.mirrored(test.fit, [test]))


def test_a_module_that_has_lost_its_name_to_another_is_still_the_one_that_runs(project):
    project.write("a/own_twin.py", "def fit(problem): return 'a'")
    project.write("b/own_twin.py", "def fit(problem): return 'b'")
    first = module_from("own_twin", project.folder / "a/own_twin.py")
    del sys.modules["own_twin"]
    module_from("own_twin", project.folder / "b/own_twin.py")
    assert project.mirrored(lambda problem: first.fit(problem), [first]) == "a"


def test_packages_and_modules_without_a_file_are_found(project):
    project.write("own_space/part.py", "VALUE = 7")
    importlib.import_module("own_space.part")
    sys.modules["own_stub"] = types.ModuleType("own_stub")
    sys.modules["own_stub"].fit = lambda: importlib.import_module("own_space.part").VALUE
    sys.path.remove(str(project.folder))
    assert project.mirrored(lambda _: importlib.import_module("own_stub").fit()) == 7


def test_of_a_library_the_settings_and_patches_are_carried_and_its_own_state_is_not(project):
    project.write("site-packages/own_library.py", "MAX_ITER = tol = _ready = step = 1")
    sys.path.insert(0, str(project.folder / "site-packages"))
    library = importlib.import_module("own_library")
    vars(library).update(MAX_ITER=7, tol=0.5, _ready=2, step=lambda: 3)
    copy = project.mirrored(lambda _: library)
    assert (copy.MAX_ITER, copy.tol, copy._ready, copy.step()) == (7, 0.5, 1, 3)


@pytest.mark.parametrize(
    "change",
    ["BACKEND = 'fastest'", "options['tol'] = 7", "steps = 7", "_SLOW = False", "step = fast"],
)
def test_an_installed_solver_has_its_settings_carried(project, change):
    source = """
        BACKEND, options, steps, _SLOW = "c", {}, 1, True
        def slow(): return 1
        def fast(): return 7
        step = slow
        def fit(_): return len(BACKEND) * options.get("tol", 1) * steps * step() * (_SLOW or 7)
    """
    project.write("site-packages/own_library.py", source)
    sys.path.insert(0, str(project.folder / "site-packages"))
    library = importlib.import_module("own_library")
    exec(change, vars(library))
    assert project.mirrored(library.fit, home="own_library") == 7


def test_an_import_that_a_test_has_blocked_fails(project):
    project.write("own_fast.py", "")
    sys.modules["own_fast"] = None
    assert isinstance(project.mirrored(lambda _: __import__("own_fast")), ImportError)
