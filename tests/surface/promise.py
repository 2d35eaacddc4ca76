"""The public surface, as it was released.

To add to it, add a word here and in docs/reference/api.md. Any other edit breaks users' scripts.
"""

from inspect import signature
from pathlib import Path

SAVED = Path(__file__).parent / "version_1"
"""Files of format version 1, as they were first written. Never remade: users hold the like."""

NAMES = {
    "svmcheck": """Finding InputError Kernel LeaveOneOut NotSeparableError Optimum Problem Repair
        Result Solution SolverError Watch audit check leave_one_out load_case load_result save_case
        solve suite watch MulticlassProblem command""",
    "svmcheck.strategies": """FAMILIES degenerate_problems overlapping_problems problems
        separable_problems families""",
}

_DRAWN = """*, min_size=2, max_size=10, max_features=4, C=None, kernels=None, losses=None,
    intercepts=None, weighted=None, kinds=None, nu=None, epsilon=None"""

SIGNATURES = {
    "Problem": """X, y=None, C=1.0, kernel="linear", *, loss="hinge", intercept="free",
        sample_weight=None, intercept_scaling=1.0, kind="classification", epsilon=None, nu=None,
        assume_psd=False""",
    "Kernel": 'name="linear", *, gamma=1.0, degree=3, coef0=0.0',
    "Kernel.__call__": "self, A, B",
    "Solution": """alpha=None, w=None, b=None, *, dual_coef=None, support=None,
        support_vectors=None, decision_function=None, predict=None""",
    "solve": 'problem, method="auto", *, n_jobs=None',
    "check": "problem, solution, tol=0.01, *, assume_psd=False, n_jobs=None",
    "audit": """model, X, y=None, *, sample_weight=None, tol=0.01, C=None, nu=None, epsilon=None,
        X_test=None, y_test=None, kernel=None, gamma=None, degree=None, coef0=None,
        class_weight=None, loss=None, intercept=None, intercept_scaling=None, scale_file=None,
        assume_psd=False, allow_pickle=False, loo=False, n_jobs=None""",
    "leave_one_out": "problem, *, n_jobs=None",
    "suite": """fit, *, kernels=None, loss=None, intercept=None, hard_margin=False, weights=False,
        profile="standard", seed=0, timeout=10.0, known_failures=None, kind=None, nu=None,
        multiclass=None, tol=None, baseline=None""",
    "command": "arguments, *, cwd=None",
    "MulticlassProblem": 'X, y, C=1.0, kernel="linear", *, scheme="ovo", **settings',
    "strategies.families": 'kind="classification", nu=False',
    "watch": "*, tol=0.01",
    "Watch.raise_if_failed": "self, allow_inconclusive=False",
    "Watch.to_html": "self, path",
    "load_case": "path",
    "save_case": "path, problem, solution",
    "load_result": "path",
    "Result.raise_if_failed": "self, allow_inconclusive=False",
    "Result.to_json": "self",
    "Result.to_html": "self, path, *, feature_names=None",
    "Result.save_case": "self, path",
    "Result.save_proof": "self, path",
    "Result.repair": "self, *, n_jobs=None",
    "Result.proven_predictions": "self, X",
    "Result.better_settings": "self, *, seconds=60.0",
    "Repair.save_case": "self, path",
    "Repair.save_model": "self, path",
    "Optimum.decision_function": "self, X",
    "LeaveOneOut.to_json": "self",
    "strategies.problems": _DRAWN,
    "strategies.separable_problems": _DRAWN,
    "strategies.overlapping_problems": _DRAWN,
    "strategies.degenerate_problems": f"family=None, {_DRAWN}",
}

MEMBERS = {
    "Problem": """X y classes C kernel loss intercept intercept_scaling sample_weight kind epsilon
        nu assume_psd""",
    "Kernel": "name gamma degree coef0",
    "Solution": "alpha w b dual_coef support support_vectors",
    "Optimum": """alpha w b dual_coef support support_vectors b_interval objective objective_bounds
        w_error_bound method decision_function""",
    "Result": """verdict theorem cause summary headline diagnosis remedy classifier_optimal
        multipliers_valid kkt_violation tol objective objective_bounds duality_gap w_error_bound
        b b_bounds margin support_vectors slack training_accuracy findings notes problem source
        parts rows name feature_names command format_version kind evidence raise_if_failed to_json
        to_html save_case save_proof repair proven_predictions impact better_settings""",
    "Result.impact": "on rows changed changed_rows metric score optimal_score summary picture",
    "Result.problem": """rows features classes C kernel loss intercept intercept_scaling weighted
        kind epsilon nu""",
    "Result.support_vectors": "free bounded",
    "Result.objective_bounds": "low high",
    "Result.parts": "",
    "Finding": "claim status value tolerance worst_rows sentence",
    "Repair": """problem optimum changed_rows changed_predictions summary parts save_case estimator
        save_model""",
    "LeaveOneOut": """n errors error_rate error_rows least_errors most_errors undecided_rows refits
        out_of_budget
        exact_refits support_vectors support_vector_rate bounds format_version kind to_json""",
    "LeaveOneOut.bounds": "name value sentence",
    "InputError": "",
    "NotSeparableError": "point weights",
    "SolverError": "objective_bounds solution",
    "suite": "fit baseline",
    "command": "arguments close",
    "MulticlassProblem": """X y classes C kernel loss intercept intercept_scaling sample_weight kind
        epsilon nu assume_psd scheme parts""",
    "MulticlassProblem.parts": "problem rows negative positive sides name",
    "Watch": "results skipped unaudited verdict summary raise_if_failed to_html",
}

# A word ending in = takes a value, and one in capitals is an argument.
COMMANDS = {
    "": "--version",
    "demo": "--json --html= --verbose -v",
    "audit": """MODEL DATA -C= --nu= --epsilon= --class-weight= --sample-weight= --loss=
        --intercept= --intercept-scaling= --label= --scale-file= --allow-pickle --save-case=
        --assume-psd --header --no-header --index --no-index --repair= --proof= --loo --tol= --jobs=
        --json --html= --test= --repair-model= --kernel= --gamma= --degree= --coef0= --text=
        --encoding= --verbose -v""",
    "check": "CASE --repair= --proof= --assume-psd --tol= --jobs= --json --html= --verbose -v",
    "test": """SOLVER --kernels= --loss= --intercept= --hard-margin --weights --profile= --seed=
        --timeout= --known= --case= --cases= --json --html= --command= --kind= --nu --multiclass=
        --tol= --baseline= --verbose -v""",
    "grade": """FOLDER --out= --entry= --command= --kind= --nu --multiclass= --kernels= --loss=
        --intercept= --hard-margin --weights --profile= --tol= --baseline= --seed= --timeout=
        --known= --jobs= --json --verbose -v""",
    "claims": "IDS --profile= --seed= --json --html= --verbose -v",
    "loo": """DATA -C= --kernel= --gamma= --degree= --coef0= --loss= --intercept= --label= --jobs=
        --header --no-header --index --no-index --encoding= --json --html= --verbose -v""",
    "report": "RESULT --json --html= --verbose -v",
    "verify": "PROOF",
}

PYTEST_OPTIONS = "--svm-seed --svm-report --svm-cases --svm-audit"

STRINGS = {
    "verdicts": "pass fail inconclusive",
    "statuses": "pass fail inconclusive not_applicable",
    "causes": """wrong_intercept sign_flipped rescaled wrong_C intercept_penalized intercept_missing
        squared_hinge wrong_kernel_parameter wrong_data weights_ignored box_violated
        equality_violated low_precision indefinite_kernel zero_optimum wrong_vote not_converged
        unexplained""",
    "findings": """primal-feasibility dual-feasibility stationarity complementary-slackness
        support-vectors intercept-recovery strong-duality psd distance nu-property predictions
        loo-bound""",
    "kernels": "linear poly rbf sigmoid conjunctions precomputed",
    "losses": "hinge squared_hinge",
    "intercepts": "free none penalized",
    "problem kinds": "classification regression one_class",
    "methods": "auto primal dual exact",
    "result kinds": "audit demo loo leave_one_out claims suite grades",
    "leave-one-out bounds": "support-vectors jaakkola-haussler xi-alpha radius-margin span",
    "strategy families": """duplicates both_labels collinear grid_ties all_at_bound w_zero
        singleton_class d_gt_n margin_1e-6 feature_scales offset_1e6 C_1e-6 C_1e8 barely_separable
        barely_not_separable poly_unscaled""",
    "suite profiles": "standard approximate harsh",
    "suite claims": """optimality invariance-order invariance-labels invariance-rotation
        invariance-translation invariance-scale invariance-weight loo-bound refusal invariance-level
        invariance-repetition invariance-sign invariance-size invariance-units multiclass-ovo
        multiclass-ovr""",
    "suite families": """tiny separable overlapping blobs unbalanced duplicates conflicting wide
        weighted shifted rescaled small_C large_C hard_margin inseparable collinear grid_ties
        all_at_bound w_zero margin_1e-6 feature_scales offset_1e6 C_1e-6 C_1e8 barely_separable
        barely_not_separable poly_unscaled around_origin equal_targets large_nu large_targets
        largest_nu magnified no_tube noisy nu_1 offset_targets one_point outlier scattered small_nu
        target_offset_1e6 targets_1e-6 targets_1e6 two_targets whole_nu wide_tube within_tube""",
    "theory profiles": "standard thorough",
    "theory claims": """distance scale-invariance canonical-margin maximum-margin weak-duality
        strong-duality psd stationarity dual-feasibility primal-feasibility complementary-slackness
        support-vectors intercept-recovery unique-w slack-meaning hard-margin-limit
        regularisation-path hinge-equivalence loo-bound loo-unbiased expected-error-bound
        margin-bound perceptron kernel-trick kernel-psd invariance loo-bound-unconditional
        unique-minimum box-only-dual box-bound on-the-margin b-from-any-support-vector
        support-vectors-move-boundary support-vector-definitions kkt-list tanh-kernel
        similar-points""",
}


def assert_as_promised(actual, promised):
    promised = set(promised.split() if isinstance(promised, str) else promised)
    gone, new = sorted(promised - set(actual)), sorted(set(actual) - promised)
    assert not gone, f"This breaks users' scripts, which rely on {gone}."
    assert not new, (
        f"New: {new}. Make it private, or add it to promise.py and docs/reference/api.md."
    )


def assert_called_as_promised(function, promised):
    actual, promised = _parameters(function), _parameters(eval(f"(lambda {promised}: None)"))
    required = {word for word in actual - promised if "=" not in word}
    assert not required, f"This breaks users' scripts, which do not pass {sorted(required)}."
    assert_as_promised(actual, promised)


def _parameters(function):
    """One word for each, with its default, and its place unless it is keyword-only."""
    return {
        str(each.replace(annotation=each.empty))
        + ("" if each.kind == each.KEYWORD_ONLY else f" ({each.kind.description}, place {place})")
        for place, each in enumerate(signature(function).parameters.values())
    }
