"""Statements that are often printed and are false, each with the form that holds."""

from svmcheck.theory.claim import Pitfall
from svmcheck.theory.pitfalls.duals import BOX_BOUND, BOX_ONLY_DUAL, KKT_LIST
from svmcheck.theory.pitfalls.similar_points import SIMILAR_POINTS
from svmcheck.theory.pitfalls.support_vectors import (
    B_FROM_ANY_SUPPORT_VECTOR,
    ON_THE_MARGIN,
    SUPPORT_VECTOR_DEFINITIONS,
    SUPPORT_VECTORS_MOVE_BOUNDARY,
)
from svmcheck.theory.pitfalls.tanh import TANH_KERNEL
from svmcheck.theory.pitfalls.uniqueness import LOO_BOUND_UNCONDITIONAL, UNIQUE_MINIMUM

PITFALLS: tuple[Pitfall, ...] = (
    LOO_BOUND_UNCONDITIONAL,
    UNIQUE_MINIMUM,
    BOX_ONLY_DUAL,
    BOX_BOUND,
    ON_THE_MARGIN,
    B_FROM_ANY_SUPPORT_VECTOR,
    SUPPORT_VECTORS_MOVE_BOUNDARY,
    SUPPORT_VECTOR_DEFINITIONS,
    KKT_LIST,
    TANH_KERNEL,
    SIMILAR_POINTS,
)
