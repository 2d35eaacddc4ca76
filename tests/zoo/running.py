"""Run the suite, or some of its items, on a live solver."""

from fnmatch import fnmatchcase

from svmcheck.testing.suite.defects import solver_record
from svmcheck.testing.suite.plan import plan_of
from svmcheck.testing.suite.process.messages import Introduction, Live
from svmcheck.testing.suite.process.sandbox import Sandbox
from svmcheck.testing.suite.process.solver import Solver
from svmcheck.testing.suite.running import Runner


def run_suite(solver, only="*", *, until_failure=0, **options):
    """`until_failure` ends the run once so many items have failed."""
    fit = Solver(solver)
    plan, records = plan_of(**fit.declared | options), []
    with Sandbox(Live(fit), plan.timeout) as sandbox:
        runner = Runner(sandbox, plan, Introduction())
        for item in plan.items:
            if fnmatchcase(item.id, only):
                records.append(runner.run(item))
                if 0 < until_failure <= sum(record.failure is not None for record in records):
                    break
    return solver_record(plan.setup("solver", "file.py:fit", "svmcheck test file.py:fit"), records)
