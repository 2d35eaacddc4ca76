"""Why a model failed, found by experiment.

Each experiment proposes hypotheses: another problem that the model may solve, or one repair that
may make it pass. The `HypothesisTester` confirms or refutes them with the verdict rule, and
`diagnose` names the simplest that holds. docs/reference/causes.md describes the whole.
"""

from svmcheck.diagnosis.experiments import diagnose
from svmcheck.diagnosis.hypotheses import CAUSES, Diagnosis

__all__ = ["CAUSES", "Diagnosis", "diagnose"]
