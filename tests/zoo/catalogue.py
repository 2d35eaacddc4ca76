"""Every solver of the zoo by name, with what to declare for it and what is wrong with it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tests.zoo import (
    behaviours,
    cutoffs,
    formulations,
    intercepts,
    sound,
    stopping,
    textbook,
    wrappers,
)


@dataclass(frozen=True)
class Entry:
    fit: Callable | None
    """From a problem to its solution. None for an estimator, which `make` builds."""
    fault: str
    """The mistake in one line, or what sets a sound solver apart."""
    options: dict = field(default_factory=dict)
    """Keyword arguments of `svmcheck.suite`."""
    causes: tuple[str, ...] = ()
    """The causes that are true of the mistake. Empty if it gives no model to diagnose."""
    make: Callable | None = None
    """Builds an unfitted estimator, so that its library is imported only when it is used."""
    requires: str | None = None
    """An optional module without which the solver cannot run."""

    def solver(self):
        """The first argument of `svmcheck.suite`."""
        return self.make() if self.make else self.fit


FAULTY = {
    "b-from-bound-vector": Entry(
        intercepts.from_any_support_vector,
        "Reads b from a support vector that may be at its bound",
        causes=("wrong_intercept",),
    ),
    "b-from-dust": Entry(
        intercepts.from_dust,
        "Averages b over rows that only interior-point dust makes free",
        causes=("wrong_intercept",),
    ),
    "b-mean-of-support": Entry(
        intercepts.mean_over_support_vectors,
        "Averages b over all support vectors, bounded ones too",
        causes=("wrong_intercept",),
    ),
    "b-mean-of-all": Entry(
        intercepts.mean_over_all_rows, "Averages b over all rows", causes=("wrong_intercept",)
    ),
    "b-from-predictions": Entry(
        intercepts.from_predicted_labels,
        "Builds b from predicted labels in place of scores",
        causes=("wrong_intercept",),
    ),
    "b-from-last-pair": Entry(
        intercepts.from_last_pair,
        "Keeps the b left over from the last SMO pair",
        causes=("wrong_intercept",),
    ),
    "b-between-classes": Entry(
        intercepts.between_the_classes,
        "Uses the hard margin's formula for b on a soft margin",
        causes=("wrong_intercept",),
    ),
    "b-zero-fallback": Entry(
        intercepts.zero_without_free_vectors,
        "Sets b = 0 when no support vector is free",
        causes=("wrong_intercept", "intercept_missing"),
    ),
    "labels-without-b": Entry(
        intercepts.labels_without_intercept,
        "Gives labels only, and leaves b out of them",
        causes=("wrong_intercept", "intercept_missing"),
    ),
    "cutoff-crash": Entry(
        cutoffs.first_of_no_support_vectors,
        "Takes the first α above 1e-5, and crashes if there is none",
    ),
    "cutoff-nan": Entry(
        cutoffs.mean_of_no_support_vectors,
        "Averages b over α above 1e-5, which is NaN if there is none",
    ),
    "cutoff-drops-alpha": Entry(
        cutoffs.small_multipliers_dropped,
        "Sets every α below 1e-5 to zero",
        causes=("equality_violated", "unexplained"),
    ),
    "cutoff-on-step": Entry(
        cutoffs.small_steps_refused,
        "Refuses steps below 1e-5, so α can stay all zero",
        causes=("not_converged",),
    ),
    "cutoff-half-step": Entry(
        cutoffs.small_steps_half_taken,
        "Moves only one α of the pair on a step below 1e-5",
        causes=("equality_violated", "not_converged"),
    ),
    "stale-error-cache": Entry(
        stopping.stale_error_cache,
        "Refreshes the error cache for the moved pair only",
        causes=("not_converged",),
    ),
    "one-partner": Entry(
        stopping.one_partner,
        "Tries one partner for each row, even if it cannot move",
        causes=("not_converged",),
    ),
    "one-quiet-sweep": Entry(
        stopping.one_quiet_sweep,
        "Stops after one sweep in which random partners moved nothing",
        causes=("not_converged",),
    ),
    "line-search-on-loss": Entry(
        stopping.line_search_on_the_loss,
        "Leaves the regulariser out of its line search",
        causes=("not_converged",),
    ),
    "iteration-limit": Entry(
        stopping.silent_iteration_limit,
        "Stops after 20 steps without a word",
        causes=("not_converged",),
    ),
    "loose-tolerance": Entry(
        stopping.loose_tolerance, "Stops at a KKT violation of 0.1", causes=("not_converged",)
    ),
    "flat-pairs-skipped": Entry(
        stopping.flat_pairs_skipped,
        "Skips pairs of zero curvature, so conflicting duplicates stall",
        causes=("not_converged",),
    ),
    "last-row-skipped": Entry(
        stopping.last_row_never_visited,
        "Never visits the last row",
        causes=("not_converged", "wrong_data"),
    ),
    "unit-diagonal": Entry(
        stopping.unit_diagonal_assumed,
        "Assumes Kᵢᵢ = 1 in the step size",
        causes=("not_converged",),
    ),
    "equality-missing": Entry(
        formulations.equality_missing,
        "Leaves out Σαy = 0",
        causes=("equality_violated", "intercept_missing"),
    ),
    "equality-as-inequality": Entry(
        formulations.equality_as_inequality,
        "Asks for Σαy ≤ 0",
        causes=("equality_violated", "intercept_missing"),
    ),
    "wrong-weighted-box": Entry(
        formulations.partner_clipped_to_the_wrong_box,
        "Clips both α of a pair to the first row's weighted bound",
        {"weights": True},
        causes=("box_violated", "not_converged", "weights_ignored"),
    ),
    "hinge-not-clamped": Entry(
        formulations.hinge_not_clamped, "Does not clamp the hinge at zero", causes=("unexplained",)
    ),
    "hinge-squared": Entry(
        formulations.hinge_squared,
        "Minimises the squared hinge in place of the hinge",
        {"intercept": "none"},
        causes=("squared_hinge",),
    ),
    "rbf-not-squared": Entry(
        formulations.rbf_distance_not_squared,
        "Does not square the distance in the RBF kernel",
        {"kernels": ["rbf"]},
        causes=("wrong_kernel_parameter",),
    ),
    "rbf-gamma-as-width": Entry(
        formulations.rbf_gamma_as_width,
        "Takes γ for the width, and so uses 1/(2γ²)",
        {"kernels": ["rbf"]},
        causes=("wrong_kernel_parameter",),
    ),
    "poly-without-coef0": Entry(
        formulations.poly_without_coef0,
        "Ignores coef0 in the polynomial kernel",
        {"kernels": ["poly"]},
        causes=("wrong_kernel_parameter",),
    ),
    "large-ridge": Entry(
        formulations.large_ridge,
        "Adds 1e-3 to the kernel's diagonal, whatever its scale",
        causes=("unexplained",),
    ),
    "float16-kernel": Entry(
        formulations.half_precision_kernel,
        "Stores the kernel matrix in float16",
        causes=("low_precision",),
    ),
    "w-from-free-vectors": Entry(
        formulations.w_from_free_vectors,
        "Sums w over the free support vectors only",
        causes=("unexplained",),
    ),
    "singular-when-wide": Entry(
        formulations.w_from_normal_equations, "Recovers w through XᵀX, which is singular when d > n"
    ),
    "b-negated": Entry(
        wrappers.intercept_negated,
        "Returns the b of w·x − b",
        causes=("wrong_intercept", "sign_flipped"),
    ),
    "c-over-n": Entry(
        wrappers.mean_loss, "Averages the loss, and so solves for C/n", causes=("wrong_C",)
    ),
    "c-halved": Entry(
        wrappers.half_missing, "Leaves the ½ off ‖w‖², and so solves for C/2", causes=("wrong_C",)
    ),
    "constant-feature": Entry(
        wrappers.constant_feature,
        "Learns b as the weight of a constant feature",
        causes=("intercept_penalized",),
    ),
    "weights-ignored": Entry(
        wrappers.weights_ignored,
        "Ignores the sample weights",
        {"weights": True},
        causes=("weights_ignored", "box_violated"),
    ),
    "weights-normalised": Entry(
        wrappers.weights_normalised,
        "Scales the sample weights to a mean of 1",
        {"weights": True},
        causes=("wrong_C", "box_violated"),
    ),
    "zero-weights-shift": Entry(
        wrappers.zero_weights_shift_indices,
        "Drops rows of weight 0, and does not map α back",
        {"weights": True},
        causes=("wrong_data", "box_violated", "equality_violated"),
    ),
    "duplicates-merged": Entry(
        wrappers.duplicates_merged,
        "Merges duplicate rows without adding up their C",
        causes=("wrong_data",),
    ),
    "standardised": Entry(
        wrappers.silently_standardised,
        "Standardises the features without a word",
        causes=("wrong_data",),
    ),
    "sign-from-first-row": Entry(
        wrappers.sign_from_first_row,
        "Codes labels 0 and 1 as they appear, so the first row sets the sign",
        causes=("sign_flipped",),
    ),
    "labels-from-first-row": Entry(
        wrappers.labels_from_first_row,
        "Gives labels only, and always calls the first row's class −1",
        causes=("sign_flipped",),
    ),
    "unit-normal": Entry(
        wrappers.unit_normal, "Rescales w and b so that ‖w‖ = 1", causes=("rescaled",)
    ),
    "scores-averaged": Entry(
        wrappers.scores_averaged,
        "Gives scores only, divided by the number of support vectors",
        causes=("rescaled",),
    ),
    "scores-minus-b": Entry(
        wrappers.scores_subtract_intercept,
        "Gives scores only, with b subtracted",
        causes=("wrong_intercept", "sign_flipped"),
    ),
    "hangs-on-two-points": Entry(
        behaviours.hangs_on_two_points,
        "Draws a partner for ever when there are two rows",
        {"timeout": 1},
    ),
    "hangs-on-inseparable": Entry(
        behaviours.hangs_on_inseparable_data,
        "Raises C for ever for a hard margin on inseparable data",
        {"hard_margin": True, "timeout": 1},
    ),
    "hangs-in-c": Entry(
        behaviours.hangs_in_compiled_code,
        "Hands C = ∞ to SVC, which can loop in compiled code",
        {"hard_margin": True, "timeout": 5},
    ),
    "never-refuses": Entry(
        behaviours.never_refuses,
        "Returns a model for a hard margin on inseparable data",
        {"hard_margin": True},
        causes=("unexplained",),
    ),
    "returns-none": Entry(behaviours.returns_none, "Returns None when no support vector is free"),
    "intermittent": Entry(
        behaviours.unseeded_sampling,
        "Stops when an unseeded sample of rows misses the best partner",
        causes=("not_converged",),
    ),
    "state-between-fits": Entry(
        behaviours.kernel_cache_outlives_the_fit,
        "Reuses the kernel matrix of an earlier fit of the same shape",
        causes=("wrong_data",),
    ),
    "cutoff-on-curvature": Entry(
        textbook.CurvatureCutOff.fit,
        "Skips pairs whose curvature is positive but below 1e-3",
        causes=("not_converged",),
    ),
    "cutoff-on-support": Entry(
        textbook.SupportCutOff.fit,
        "Reads b from the free α above 1e-4, and sets it to 0 if there is none",
        causes=("wrong_intercept",),
    ),
    "flat-pairs-divided-by": Entry(
        textbook.DividesByCurvature.fit, "Divides by a pair's curvature, even if that is 0"
    ),
    "flat-rows-skipped": Entry(
        textbook.flat_rows_skipped,
        "Skips rows with Kᵢᵢ = 0 in coordinate ascent",
        {"intercept": "none"},
        causes=("not_converged",),
    ),
    "epoch-limit": Entry(
        textbook.epoch_limit, "Stops after three sweeps over all pairs", causes=("not_converged",)
    ),
    "wrong-upper-limit": Entry(
        textbook.WrongUpperLimit.fit,
        "Has a wrong limit H for a pair with different labels",
        causes=("box_violated",),
    ),
}

SOUND = {
    "example-smo": Entry(
        sound.example,
        "The SMO of examples/smo.py",
        {"kernels": ["linear", "rbf", "poly", "conjunctions"], "weights": True},
    ),
    "platt": Entry(textbook.Platt.fit, "SMO with the limits L and H"),
    "interior-point": Entry(
        sound.interior_point, "Leaves dust on every α", {"kernels": ["linear", "rbf"]}
    ),
    "lowest-b": Entry(sound.lowest_intercept, "Takes the low end of the interval of optimal b"),
    "primal-only": Entry(sound.primal_only, "Gives w and b, and no α"),
    "loose-primal": Entry(sound.loose_primal, "Gives w and b from an SMO that stops at 1e-3"),
    "support-rows": Entry(
        sound.support_rows,
        "Gives α as a column, with the support vectors' rows",
        {"kernels": ["linear", "rbf"]},
    ),
    "signed-coefficients": Entry(
        sound.signed_coefficients,
        "Gives αy for the support vectors, with their indices",
        {"kernels": ["linear", "rbf"], "weights": True},
    ),
    "scores-only": Entry(
        sound.scores_only, "Gives a score function alone", {"kernels": ["linear", "rbf"]}
    ),
    "labels-only": Entry(sound.labels_only, "Gives hard labels alone"),
    "noisy": Entry(sound.noisy, "Prints 200 lines and reseeds NumPy"),
    "squared-hinge": Entry(
        sound.squared_hinge,
        "Coordinate descent on the squared hinge, with no intercept",
        {"loss": "squared_hinge", "intercept": "none"},
    ),
    "hard-margin": Entry(
        sound.hard_margin,
        "Solves the hard margin, and refuses inseparable data",
        {"hard_margin": True},
    ),
    "pegasos": Entry(
        sound.pegasos,
        "Averaged Pegasos, which ends near the optimum",
        {"intercept": "none", "profile": "approximate"},
    ),
    "sampled-pegasos": Entry(
        sound.sampled_pegasos,
        "Pegasos on random rows, for 2,000 passes",
        {"intercept": "none", "profile": "approximate"},
    ),
    "dual-ascent": Entry(
        sound.dual_coordinate_ascent,
        "Gives α after 200 passes of random dual coordinate ascent",
        {"intercept": "none", "profile": "approximate"},
    ),
    "sgd": Entry(
        None, "SGDClassifier, for 1,000 passes", {"profile": "approximate"}, make=sound.sgd
    ),
    "svc": Entry(
        None, "scikit-learn's SVC", {"kernels": ["linear", "rbf"], "weights": True}, make=sound.svc
    ),
    "svc-scores": Entry(
        None,
        "SVC in a Pipeline, which shows its scores alone",
        {"kernels": ["linear", "rbf"]},
        make=sound.svc_in_a_pipeline,
    ),
    "libsvm": Entry(
        sound.libsvm,
        "LIBSVM's own Python package",
        {"kernels": ["linear", "rbf"]},
        requires="libsvm",
    ),
}
