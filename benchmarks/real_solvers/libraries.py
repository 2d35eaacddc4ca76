"""The libraries, each with two ways in: one for the suite, and one that bypasses svmcheck."""

import json
import subprocess
import sys
from dataclasses import asdict, dataclass, field
from importlib import metadata
from pathlib import Path

from jinja2 import StrictUndefined, Template

import svmcheck
from benchmarks.real_solvers import in_python
from benchmarks.real_solvers.example import FORMS, Example
from svmcheck.model.case import problem_as_case
from tests.adapters import ADAPTERS, MissingError, built

PROGRAMS = Path(__file__).parent / "programs"


@dataclass(frozen=True)
class Run:
    """One run of the suite."""

    form: str
    note: str = ""
    options: dict = field(default_factory=lambda: {"kernels": ["linear", "rbf"]})

    @property
    def label(self):
        return f"{self.form} ({self.note})" if self.note else self.form


@dataclass(frozen=True)
class InPython:
    package: str
    trained: type
    runs: list[Run]

    def version(self):
        try:
            return metadata.version(self.package)
        except metadata.PackageNotFoundError:
            raise MissingError(f"needs pip install {self.package}") from None

    def solvers(self, folder):
        def solver(form):
            def fit(problem):
                example = Example.from_case(form, problem_as_case(problem))
                return self.trained(example).answer(folder / "model")

            return fit

        return {form: solver(form) for form in FORMS}

    def own_program(self, example, _):
        given = json.dumps(asdict(example))
        return [sys.executable, "-m", in_python.__name__, self.trained.__name__, given]


@dataclass(frozen=True)
class Adapted:
    adapter: str
    program: str
    asking_its_version: list[str]
    runs: list[Run]

    def version(self):
        return subprocess.check_output(self.asking_its_version, text=True, cwd=ADAPTERS).strip()

    def solvers(self, folder):
        return dict.fromkeys(FORMS, svmcheck.command(built(ADAPTERS / self.adapter, folder)))

    def own_program(self, example, folder):
        """The example, written into a program that shares nothing with the adapter."""
        template = Template((PROGRAMS / self.program).read_text("utf-8"), undefined=StrictUndefined)
        (source := folder / self.program).write_text(template.render(asdict(example)), "utf-8")
        return built(source, folder)


def _linear(form, note, loss):
    return Run(form, note, {"loss": loss, "intercept": "penalized"})


def _debian(package):
    return ["dpkg-query", "--show", "--showformat=${source:Upstream-Version}", package]


ALL = [Run(form) for form in FORMS]
C_SVC, NU_SVC, SVR, NU_SVR, ONE_CLASS = ALL
LIBRARIES = {
    "LIBSVM": InPython("libsvm-official", in_python.Libsvm, ALL),
    "LIBLINEAR": InPython(
        "liblinear-official",
        in_python.Liblinear,
        [
            _linear("C-SVC", "-s 1", "squared_hinge"),
            _linear("C-SVC", "-s 3", "hinge"),
            _linear("ε-SVR", "-s 12", "squared_hinge"),
            _linear("ε-SVR", "-s 13", "hinge"),
            Run("one class", "-s 21", {}),
        ],
    ),
    "scikit-learn": InPython(
        "scikit-learn",
        in_python.ScikitLearn,
        [
            *ALL,
            _linear("C-SVC", "LinearSVC", "squared_hinge"),
            _linear("ε-SVR", "LinearSVR", "hinge"),
        ],
    ),
    "OpenCV": InPython("opencv-python-headless", in_python.OpenCV, ALL),
    "dlib": Adapted("fit.cpp", "dlib.cpp", _debian("libdlib-dev"), [C_SVC, NU_SVC, SVR, ONE_CLASS]),
    "Weka": Adapted("Fit.java", "Weka.java", _debian("weka"), [C_SVC, SVR]),
    "kernlab": Adapted("fit.R", "kernlab.R", _debian("r-cran-kernlab"), ALL),
    "ml-svm": Adapted(
        "fit.js", "ml-svm.js", ["node", "-p", "require('ml-svm/package.json').version"], [C_SVC]
    ),
}
