"""The C or the ε that a solution of a ν form implies."""

import math

import numpy as np
import pytest

from svmcheck import Solution
from svmcheck.arithmetic.rounding import Interval
from svmcheck.bounds import nu
from svmcheck.bounds.candidate import candidate_of
from svmcheck.bounds.nu import implied_problem
from tests.judge.on_paper import TOL, WidenedSpace, either_side, pair, tube

INF = math.inf
YES_NO = True, False


@pytest.fixture
def widen(monkeypatch):
    """Gives every evaluation these errors: of each score and of all, by rounding and by storage."""

    def widen(error=0.0, drift=0.0, blur=0.0, common=0.0):
        def evaluated(space, solution):
            candidate = candidate_of(WidenedSpace(space.form, error, drift), solution)
            vars(candidate)["blur"] = np.full(len(space.form.y), blur), common
            return candidate

        monkeypatch.setattr(nu, "candidate_of", evaluated)

    return widen


class TestPrice:
    problem = pair(7, nu=0.5, sample_weight=[2, 2])

    def price(self, **parts):
        with np.errstate(over="ignore"):
            return implied_problem(self.problem, Solution(b=0, **parts), TOL).C

    def test_alpha_gives_it_by_its_sum_or_more_exactly_by_a_bounded_row(self):
        assert self.price(alpha=[3, -1]) == 2
        assert self.price(alpha=[6, 1e-8]) == 3

    @pytest.mark.parametrize(("alpha", "C"), [(1e-80, 1e-80), (1e-200, 7)])
    def test_one_whose_square_underflows_is_not_taken(self, alpha, C):
        assert self.price(alpha=[alpha] * 2) == C

    def test_nor_one_that_overflows(self):
        tiny = pair(7, nu=0.5, sample_weight=[1e-9] * 2)
        with np.errstate(all="ignore"):
            assert implied_problem(tiny, Solution([1e300] * 2, b=0), TOL).C == 7

    @pytest.mark.parametrize(("w", "C"), [(0.75, 0.5625), (0.5, 0.25 / 0.04), (0.25, 7)])
    def test_w_gives_it_by_what_the_slack_leaves_of_the_sum(self, widen, w, C):
        """That is 2 − 4(1 − w), in doubt by 0.04."""
        widen(error=0.01)
        assert self.price(w=[w, 0]) == pytest.approx(C)


def half_widths(t, alpha, b=None, weights=None):
    """All scores are 0, so the residuals are the targets."""
    problem = tube([0] * len(t), t, None, nu=0.5, sample_weight=weights)
    solution = Solution(alpha, b=b)
    return nu._tube(problem, solution, nu._unshifted(problem, solution))


class TestTube:
    t = (-9, -5, -1, 1, 5, 9)

    @pytest.mark.parametrize(
        ("alpha", "weights", "ends"),
        [
            ([-2, 0, 0, 0, 0, 2], None, (5, 9)),
            ([-2, -1, 0, 0, 1, 2], None, (5, 5)),
            ([-2, -2 + 1e-8, 0, 0, 2 - 1e-8, 2], None, (1, 5)),
            ([-2, -2, 0, 0, 2, 2], [1, 4, 1, 1, 4, 1], (5, 5)),
            ([-2, -0.5, 0, 0, 0.5, 2], [1, 0.25, 1, 1, 0.25, 1], (1, 5)),
            ([-3, 0, 0, 1, 1, 1], None, (5, 9)),
            ([0] * 6, None, (9, 9)),
        ],
        ids=["gap", "free", "float32", "heavy", "light", "misplaced", "no multipliers"],
    )
    def test_the_multipliers_say_where_its_edges_are(self, alpha, weights, ends):
        assert half_widths(self.t, alpha, weights=weights) == ends

    @pytest.mark.parametrize(
        ("above", "below", "b", "ends", "miss"),
        [
            ((2, 4), (1, 7), None, (1.5, 5.5), -1),
            ((4, 2), (7, 1), None, (3.5, 3.5), 3),
            ((7, 1), (4, 2), None, (3.5, 3.5), 3),
            ((2, 4), (1, 7), 1, (2, 3), -0.5),
            ((2, 4), (1, 7), -1, (3, 5), -1),
            ((2, 4), (1, 7), 3, (1.5, 1.5), 1.5),
            ((2, INF), (1, INF), None, (1.5, 1.5), -INF),
            ((-INF, 4), (-INF, 2), None, (0, 3), -INF),
        ],
    )
    def test_from_its_edges_to_epsilon(self, above, below, b, ends, miss):
        assert nu._half_widths([Interval(*above), Interval(*below)], b) == (ends, miss)

    def test_an_edge_at_infinity_gives_no_epsilon(self):
        assert nu._half_widths([Interval(INF, INF), Interval(1, 2)], None)[0] == (0, 0)

    def test_an_edge_with_every_row_beyond_it(self):
        assert nu._edge_by_rows(np.array([1.0, 2]), np.ones(2)) == (-INF, 1)

    @pytest.mark.parametrize(("mass", "ends"), [(0.95, (2, 3)), (1.05, (2, 3)), (1.5, (2, 2))])
    def test_a_weight_near_a_tie_leaves_a_gap(self, mass, ends):
        assert nu._edge_by_mass(np.array([1.0, 3, 2]), np.ones(3), mass, 0.1) == ends

    @pytest.mark.parametrize(
        ("far", "errors", "allowed"),
        [(0, {}, 0.07), (20, {}, 1), (0, {"error": 0.02}, 0.09), (0, {"blur": 0.02}, 0.09)],
    )
    def test_free_rows_may_disagree_by_tol_before_only_their_weight_counts(
        self, widen, far, errors, allowed
    ):
        """The tube is up to 7 wide. Far rows make the residuals' spread 100."""
        widen(**errors)

        def by_rows(miss):
            t = [-9, -1, 0, 0, 0, 0, 5, 5 + 2 * miss, 9, *[-100, 100] * far]
            return half_widths(t, [-2, 0, 0, 0, 0, 0, 0.5, 0.5, 2, *[-2, 2] * far]).high == 7

        assert either_side(by_rows, allowed) == YES_NO

    @pytest.mark.parametrize("kind", ["drift", "common"])
    @pytest.mark.parametrize(("far", "unit"), [(0, 9), (20, 100)])
    def test_b_narrows_it_unless_rounding_has_shifted_all_scores(self, widen, kind, far, unit):
        def ends(size):
            widen(**{kind: size})
            return half_widths(
                [*self.t, *[-100, 100] * far], [-2, 0, 0, 0, 0, 2, *[-2, 2] * far], 1
            )

        assert either_side(ends, TOL * unit) == ((6, 8), (5, 9))

    @pytest.mark.parametrize(("inner", "epsilons"), [(0.0005, (9, 0)), (0.002, (9, 9))])
    def test_multipliers_that_fall_short_of_nu_mean_a_closed_tube_if_it_can_be(
        self, inner, epsilons
    ):
        def epsilon(share):
            problem = tube([0] * 4, [-9, -inner, inner, 9], None, nu=share)
            return implied_problem(problem, Solution([-10, 0, 0, 10]), TOL).epsilon

        assert either_side(epsilon, 0.5 / (1 - TOL)) == epsilons
