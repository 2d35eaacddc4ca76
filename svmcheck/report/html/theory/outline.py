"""The chapters of the page, and the title of each claim."""

CHAPTERS: dict[str, dict[str, str]] = {
    "Geometry of the margin": {
        "distance": "Distance to a hyperplane",
        "scale-invariance": "Scale does not matter",
        "canonical-margin": "The canonical margin",
        "maximum-margin": "The widest margin",
        "perceptron": "The perceptron",
    },
    "Duality": {
        "weak-duality": "Weak duality",
        "strong-duality": "Strong duality",
        "psd": "The dual is concave",
    },
    "The KKT conditions": {
        "stationarity": "Stationarity",
        "dual-feasibility": "Dual feasibility",
        "primal-feasibility": "Primal feasibility",
        "complementary-slackness": "Complementary slackness",
    },
    "The solution": {
        "support-vectors": "Support vectors suffice",
        "intercept-recovery": "Recovering the intercept",
        "unique-w": "The weights are unique",
        "invariance": "Invariances",
    },
    "The soft margin": {
        "slack-meaning": "What slack measures",
        "hard-margin-limit": "The hard margin as a limit",
        "regularisation-path": "The regularisation path",
        "hinge-equivalence": "Slack is hinge loss",
    },
    "Generalisation": {
        "loo-bound": "The leave-one-out bound",
        "loo-unbiased": "Leave-one-out is unbiased",
        "expected-error-bound": "The expected error",
        "margin-bound": "Radius and margin",
    },
    "Kernels": {
        "kernel-trick": "The kernel trick",
        "kernel-psd": "Gram matrices",
    },
    "Pitfalls": {
        "loo-bound-unconditional": "Errors beyond the support vectors",
        "unique-minimum": "More than one minimum",
        "box-only-dual": "A dual without its equality",
        "box-bound": "C or C/2?",
        "on-the-margin": "Support vectors off the margin",
        "b-from-any-support-vector": "The intercept from the wrong row",
        "support-vectors-move-boundary": "A support vector that can go",
        "support-vector-definitions": "Two kinds of support vector",
        "kkt-list": "A missing KKT condition",
        "tanh-kernel": "tanh is not a kernel",
        "similar-points": "Similar points",
    },
}

ELSEWHERE = {"theorem": "Further theorems", "pitfall": "Pitfalls"}
"""The chapter of a claim that is not listed. Its id serves as its title."""
