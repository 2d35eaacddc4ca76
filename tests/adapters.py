"""The commands that start the adapters of examples/adapters, with Debian's paths."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

ADAPTERS = Path(__file__).parent.parent / "examples" / "adapters"
JARS = [Path("/usr/share/java", name) for name in ("weka.jar", "gson.jar")]
HEADERS = [Path("/usr/include", name) for name in ("dlib/svm.h", "nlohmann/json.hpp")]


class MissingError(Exception):
    """A library is not installed. The message says how to get it."""


@contextmanager
def installed():
    """Skips a test whose library is absent, or with SVMCHECK_REQUIRE_ADAPTERS=1 fails it."""
    try:
        yield
    except MissingError as error:
        if os.environ.get("SVMCHECK_REQUIRE_ADAPTERS") == "1":
            raise
        pytest.skip(str(error))


def require(remedy, programs=(), files=()):
    if not (all(map(shutil.which, programs)) and all(path.exists() for path in files)):
        raise MissingError(f"needs {remedy}")


def node(source, _):
    modules = ADAPTERS / "node_modules"
    require("npm install --prefix examples/adapters", ["node"], [modules / "ml-svm"])
    return ["env", f"NODE_PATH={modules}", "node", str(source)]


def r(source, _):
    remedy = "apt install r-cran-kernlab r-cran-jsonlite"
    require(remedy, ["Rscript"])
    loading = ["Rscript", "-e", 'for (name in c("kernlab", "jsonlite")) find.package(name)']
    if subprocess.run(loading, capture_output=True, check=False).returncode:
        raise MissingError(f"needs {remedy}")
    return ["Rscript", str(source)]


def cpp(source, folder):
    require("apt install g++ libdlib-dev nlohmann-json3-dev", ["g++"], HEADERS)
    program = str(folder / source.stem)
    subprocess.run(["g++", "-o", program, source, "-ldlib", "-l:libblas.so.3"], check=True)
    return [program]


def java(source, folder):
    require("apt install default-jdk-headless weka libgoogle-gson-java", ["javac"], JARS)
    path = os.pathsep.join(map(str, [*JARS, folder]))
    subprocess.run(["javac", "-nowarn", "-cp", path, "-d", folder, source], check=True)
    return ["java", "-cp", path, source.stem]


def built(source, folder):
    """The command that runs this source file, compiled into the folder if need be."""
    return {".js": node, ".R": r, ".cpp": cpp, ".java": java}[source.suffix](source, folder)
