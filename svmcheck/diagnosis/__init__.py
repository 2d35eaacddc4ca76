"""Why a model failed, found by experiment.

Each experiment proposes hypotheses: another problem that the model may solve, or one repair that
may make it pass. The `HypothesisTester` confirms or refutes them with the verdict rule, and
`diagnose` names the simplest that holds.

Where none holds, `symptoms` describes the model itself, and `library` adds what its library has
recorded. A cause that is only inferred, and neither confirmed nor measured, says "probably".
"""

from svmcheck.diagnosis.experiments import diagnose
from svmcheck.diagnosis.hypotheses import CAUSES, Diagnosis

__all__ = ["CAUSES", "Diagnosis", "diagnose"]
