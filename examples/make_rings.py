"""Remake the example data and its two models: python examples/make_rings.py [FOLDER]

Needs the real LIBSVM: pip install libsvm-official
"""

import sys
from pathlib import Path

import numpy as np
from libsvm.svmutil import svm_read_problem, svm_save_model, svm_train

MODELS = {"rings.model": "-c 10", "rings_stopped_early.model": "-c 10 -e 1.5"}


def write_rings(path: Path, n: int, seed: int) -> None:
    """Two noisy rings about the origin, which overlap a little."""
    rng = np.random.default_rng(seed)
    y = np.resize([1, -1], n)
    radius = np.where(y > 0, 1.0, 2.0) + rng.normal(scale=0.3, size=n)
    angle = rng.uniform(0, 2 * np.pi, size=n)
    rows = zip(y, radius * np.cos(angle), radius * np.sin(angle), strict=True)
    path.write_text("".join(f"{label:+d} 1:{u:.4f} 2:{v:.4f}\n" for label, u, v in rows))


def main(folder: Path) -> None:
    write_rings(folder / "rings.txt", 60, seed=0)
    write_rings(folder / "rings_test.txt", 200, seed=1)
    y, X = svm_read_problem(str(folder / "rings.txt"))
    for name, options in MODELS.items():
        svm_save_model(str(folder / name), svm_train(y, X, f"-q {options}"))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent)
