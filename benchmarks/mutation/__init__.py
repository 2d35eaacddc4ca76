"""Mutation testing: make one small fault at a time in a source file, and see if a test notices.

    python -m benchmarks.mutation svmcheck/checks/bounds.py svmcheck/checks/rounding.py
    python -m benchmarks.mutation svmcheck/checks/bounds.py --survivors --budget 5

Run it from the root of the repository, on a system that has `fork`. The tests are collected once,
and each is traced once, to learn which lines it reaches. Each mutant then lives in a forked
process, and meets the tests that reach its lines, the likeliest killer for its cost first. No
source file is written to, and no test that needs the outside test sets is used.

A run resumes where the last one stopped, and repeats the mutants of functions that have changed.
`--survivors` also gives each unexplained survivor the tests that it has not yet met. A kill is
remembered even if its test is later removed, so take a new `--state` for a count from scratch.

A survivor that is equivalent, or can change only speed, wording or the tightness of a bound that
stays valid, is listed in `explained/MODULE.yaml` and no longer run:

    function:
      the reason:
      - before → after

The others are printed, and make the exit code 1.

Limits. A mutant that outlives its budget of CPU time counts as a survivor, so some survivors would
fail the whole suite. One that hangs or crashes a test counts as killed. Code that a test runs in
another process is not mutated. Nor are messages, annotations, or values that other modules
computed on import.
"""
