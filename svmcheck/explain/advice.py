"""The remedy for a solver that fell short, in the words of its own library."""

from typing import NamedTuple

from svmcheck.diagnosis.data import STANDARDISE
from svmcheck.diagnosis.symptoms import NO_NU
from svmcheck.readers.solver_log import Demand, SolverLog, SolverSettings, ladder
from svmcheck.wording import number

_RAW = 100.0  # the mean ‖x‖² from which it is worth saying that scaling would be quicker
_NOT_CENTRED = "Scale the features, but do not centre them: that would make the optimum flat."
_SURE = "Make sure that C, the kernel, the weights and the data are those of training. Then train"


REPAIR_FLAG = "--repair-model FILE"
REPAIR_FILE = "result.repair().save_model(path)"
REPAIR_OBJECT = "result.repair().estimator"
REPAIR_WATCHED = "svmcheck.audit(model, X, y).repair().estimator"


class Advice(NamedTuple):
    """
    Attributes:
        repair: How to get the repaired model. None if there is none.
    """

    log: SolverLog
    demand: Demand
    repair: str | None

    def remedy(self, cause: str | None) -> str:
        rungs, nu = ladder(self.log, self.demand), self.demand.least_nu
        if self.log.defect is not None:
            return f"No setting mends that, so {self._out_of_reach}"
        if nu is not None and nu <= self.demand.largest_nu:
            settings = self.spelt({"nu": nu, **rungs[0]})
            raise_it = (
                f"Raise ν to about the least that works for these classes: train with {settings}."
            )
            other = "standardise the features" if cause == "low_precision" else "use another kernel"
            return f"{raise_it} Or {other}."
        if cause == "zero_optimum":
            return "Raise ν, or use a more flexible kernel." if nu is None else NO_NU
        if cause == "low_precision":
            # On any features the same limit on iterations would stop it again.
            both = rungs and self.log.unfinished
            mend = (
                both and f"Standardise the features, and train again with {self.spelt(rungs[0])}."
            )
            return (mend or STANDARDISE) + self._or_repair
        if not rungs:
            slow = "As it is, SGD would take billions of steps, so"
            mend = "Standardise the features, or raise alpha."
            mend = _NOT_CENTRED if self.demand.kind == "one_class" else mend
            return f"{mend} {slow} {self._out_of_reach}"
        opening = _SURE if cause == "unexplained" else "Train"
        return f"{opening} again with {self.spelt(rungs[0])}.{self._alternative}"

    def proven(self, settings: SolverSettings) -> str:
        return f"Train again with {self.spelt(settings)}. A refit has passed with that."

    def disproven(self, seconds: float, unfinished: SolverSettings | None) -> str:
        """``unfinished`` are the settings that were being tried when the time ran out."""
        if unfinished is None:
            return f"No setting of the solver has passed, so {self._out_of_reach}"
        tried = f"No refit has passed within {number(seconds)} s."
        return f"{tried} Given longer, one may with {self.spelt(unfinished)}.{self._or_repair}"

    def spelt(self, settings: SolverSettings) -> str:
        library = self.log.library
        if library in ("LIBSVM", "LIBLINEAR"):
            return " ".join(f"-{name[0]} {value}" for name, value in settings.items())
        if library == "OpenCV":
            criteria = f"3, {settings['iterations']}, {settings['epsilon']}"  # 3 is count + epsilon
            nu = f"setNu({settings['nu']}) and " if "nu" in settings else ""
            return f"{nu}setTermCriteria(({criteria}))"
        return ", ".join(f"{name}={value!r}" for name, value in settings.items())

    @property
    def _repairable(self) -> bool:
        return self.demand.convex and self.repair is not None

    @property
    def _alternative(self) -> str:
        raw = self.log.solver != "smo" and self.demand.squared_length > _RAW
        quicker = " Standardised features would be quicker." * raw
        return quicker + self._or_repair

    @property
    def _or_repair(self) -> str:
        return f" Or use the repaired model: {self.repair}." * self._repairable

    @property
    def _out_of_reach(self) -> str:
        repair = f" Use the repaired model instead: {self.repair}." * self._repairable
        return f"this library cannot reach the optimum.{repair}"
