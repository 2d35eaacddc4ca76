"""Check a proof about an SVM: python verify.py PROOF. Exit 0: it holds; 1: it fails; 2: no proof.

docs/proofs.md has the format and the reason for each step. Every decision compares rationals."""

import decimal
import hashlib
import json
import math
import sys
from collections import namedtuple
from collections.abc import Iterator
from itertools import accumulate, chain, product
from pathlib import Path
from statistics import median
from typing import Any

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

MAX_ROWS, MAX_PSD_ROWS, MAX_BITS, MAX_WORK = 10**6, 2000, 2**16, 2 * 10**10
LEVEL = fmpq(1, 2**30)  # an optimum that varies by less than this share of its scale is constant
SLIP = fmpq(1, 2**21)  # how far a cost may have been rounded to float32
ZERO, ONE, FAR = fmpq(0), fmpq(1), fmpq(2**4096)
Json = dict[str, Any]
Sparse = dict[int, fmpq]
Row = namedtuple("Row", "i y cost target")
# Σ coef·φ(point). Its `values` are by K, its `scores` by the lifted K, and each is within `doubt`.
Function = namedtuple("Function", "coef values scores doubt")
BACKWARD = """On every training row, f is within {} of the exact optimum of a problem whose targets
differ by at most {}, and its costs by float32 rounding. w is within {} of that optimum's."""
FORWARD = """On every training row, f is within {} of an optimum ({} is allowed; a classifier's is
relative where |f| > 1). Pulls on b that agree to float32 count as tied. |w - w*| <= {}."""
ALONE = "Only scores are given: w is the witness's. Nothing is proven off the rows and {} probes.\n"
VANISHING = "The optimum vanishes: |w*| <= {}, |w| <= {}, and |f| <= {} on every training row."


class NoProof(Exception): ...  # the file is damaged, or too large to check


class NotProven(Exception): ...  # a clause does not follow from the witness


def need(condition: Any, rule: str, error: type[Exception] = NoProof) -> None:
    if not condition:
        raise error(rule)


def ends(x: fmpq | arb) -> list[fmpq]:
    """Rationals around x. A ball's are multiples of 1/FAR, or exp(-1e300) would fill the memory."""
    need((exact := isinstance(x, fmpq)) or x.is_finite(), "the kernel must be defined on every row")
    return [x, x] if exact else [s * (s * x * FAR).upper().ceil().fmpq() / FAR for s in (-1, 1)]


def sqrt(*bounds: fmpq) -> tuple[fmpq, fmpq]:
    """Bounds on the root of a number that is not negative, from itself or from bounds on it."""
    return ends(arb(max(bounds[0], 0)).sqrt())[0], ends(arb(max(bounds[-1], 0)).sqrt())[1]


def square(u: Function, v: Function | None = None, times: fmpq = ONE) -> tuple[fmpq, fmpq]:
    """Bounds on |u − times·v|², or on |u|²."""
    v, times = (v, times) if v else (u, ZERO)
    change = {j: u.coef.get(j, 0) - times * v.coef.get(j, 0) for j in u.coef | v.coef}
    middle = sum((c * (u.scores[j] - times * v.scores[j]) for j, c in change.items()), ZERO)
    doubt = (u.doubt + times * v.doubt) * sum(map(abs, change.values()))
    return middle - doubt, middle + doubt


def shown(x: fmpq) -> str:
    return f"{decimal.Context(3, decimal.ROUND_CEILING).divide(int(x.p), int(x.q)):g}"


def fields(value: Any, name: str, keys: str = "") -> Json:
    need(isinstance(value, dict), f"{name} must be a JSON object")
    need(not keys or value.keys() <= set(keys.split()), f"{name} may have only the keys {keys}")
    return {key: item for key, item in value.items() if item is not None}


def choice(source: Json, key: str, *options: Any) -> Any:
    need(source.setdefault(key, options[0]) in options, f"{key} must be one of {options}")
    return source[key]


def number(x: Any, name: str, exact: bool = False) -> fmpq:
    ratio = exact and isinstance(x, str) and len(x) <= MAX_BITS
    need(ratio or (type(x) in (int, float) and math.isfinite(x)), f"{name} needs finite numbers")
    return fmpq(x) if ratio else fmpq(*float(x).as_integer_ratio())


def vector(values: Any, name: str, n: int, exact: bool = False) -> list[fmpq]:
    need(isinstance(values, list) and len(values) == n, f"{name} must be a list of {n} numbers")
    numbers = [number(value, name, exact) for value in values]
    common = accumulate({int(x.q) for x in numbers if exact}, math.lcm)
    need(all(q.bit_length() <= MAX_BITS for q in common), f"{name} has too long a denominator")
    return numbers


def table(X: Any, name: str) -> tuple[list[Sparse], int]:
    """The rows of a dense or sparse table, and its number of columns."""
    if isinstance(X, list):
        return [dict(enumerate(vector(row, name, len(X[0])))) for row in X], len(X[0])
    (n, d), rows = fields(X, name, "shape rows columns values")["shape"], X["rows"]
    need({*map(type, [n, d, *rows, *X["columns"]])} == {int}, f"{name} needs whole indices")
    need(n <= MAX_ROWS, f"a sparse {name} may have at most {MAX_ROWS} rows")
    points: list[Sparse] = [{} for _ in range(n)]
    for i, k, x in zip(rows, X["columns"], vector(X["values"], name, len(rows)), strict=True):
        need(0 <= i < n and 0 <= k < d and k not in points[i], f"{name} has a bad index")
        points[i][k] = x
    return points, d


class Kernel:
    """K on a list of points: the form rows, then any probes, and each w of the linear kernel."""

    def __init__(self, s: Any, points: list[Sparse], d: int) -> None:
        plain = ("linear", "conjunctions", "precomputed")
        s = fields({"name": s} if s in plain else s, "kernel", "name gamma degree coef0")
        name = choice({"name": None} | s, "name", *plain, "poly", "rbf", "sigmoid")
        gamma, coef0 = number(s.get("gamma", 1), "gamma"), number(s.get("coef0", 0), "coef0")
        degree = number(s.get("degree", 3), "degree")
        need(name != "rbf" or gamma >= 0, "rbf needs gamma >= 0")
        need(name != "poly" or degree == 0 or 1 <= degree <= 1024, "degree must be 0, or 1 to 1024")
        if name == "rbf" and gamma == 0:  # K = 1 exactly
            name, degree, coef0 = "poly", ZERO, ZERO
        self.points, self.d, self.gamma, self.degree, self.coef0 = points, d, gamma, degree, coef0
        self.name, self.formula = name, name != "precomputed"
        whole, self.sparse = name == "poly" and degree.q == 1, d > 10 * median(map(len, points))
        self.matrix = fmpq_mat if whole or name in plain else arb_mat
        self.psd = name in ("linear", "rbf", "conjunctions") or (whole and min(gamma, coef0) >= 0)

    def __call__(self, rows: list[int], columns: list[int]) -> Any:
        A, B = [self.points[i] for i in rows], [self.points[j] for j in columns]
        if not self.formula:
            return fmpq_mat([[x.get(j % self.d, 0) for j in columns] for x in A])
        if self.name == "conjunctions":
            return fmpq_mat([[math.prod(1 + x[k] * z.get(k, 0) for k in x) for z in B] for x in A])
        if self.sparse:
            K = [sum(x[k] * z[k] for k in x.keys() & z.keys()) for x, z in product(A, B)]
        else:
            U, V = (fmpq_mat([[x.get(k, 0) for k in range(self.d)] for x in M]) for M in (A, B))
            K = (U * V.transpose()).entries()
        if self.name == "rbf":
            norms = product(*([sum(a * a for a in x.values()) for x in M] for M in (A, B)))
            K = [arb(self.gamma * (2 * x - sum(ab))).exp() for x, ab in zip(K, norms, strict=True)]
        elif self.name == "sigmoid":
            K = [arb(self.gamma * x + self.coef0).tanh() for x in K]
        elif self.name == "poly":
            degree = self.degree.p if self.matrix is fmpq_mat else arb(self.degree)
            K = [(self.gamma * x + self.coef0) ** degree for x in K]
        return self.matrix(len(A), len(B), K)

    def functions(self, coefs: list[Sparse], lift: fmpq, doubted: list[int]) -> Iterator[Function]:
        """Each Σ coef·φ(point) at every point, in one pass. Identical points count as one."""
        seen, X = dict[Any, int](), [{k: x for k, x in row.items() if x} for row in self.points]
        first = [seen.setdefault(frozenset(x.items()), i) for i, x in enumerate(X)]
        merged = {first[j]: [ZERO] * len(coefs) for coef in [[0], *coefs] for j in coef}
        for k, j in ((k, j) for k, coef in enumerate(coefs) for j in coef):
            merged[first[j]][k] += coefs[k][j]
        rows, weights, results = [*seen.values()], self.matrix([*merged.values()]), Sparse()
        numbers = chain([self.gamma, self.coef0], *(x.values() for x in X))  # to size up the work
        power = {"poly": self.degree, "conjunctions": max(map(len, X))}.get(self.name, 1)
        bits = 2 * power * max(map(fmpq.height_bits, numbers))
        bits += max(map(fmpq.height_bits, chain(*merged.values())))
        work = sum(50 + self.formula * len(X[i]) for i in rows + doubted) * len([*merged, *doubted])
        need(work * (2000 + bits) ** 2 <= MAX_WORK * 2000**2, "it is past the limit on work")
        for i in range(0, len(rows), 100):
            sys.stderr.write(f"Kernel rows: {i} of {len(rows)}\n" if work > 10**7 else "")
            block = rows[i : i + 100]
            results.update(zip(block, (self(block, [*merged]) * weights).tolist(), strict=True))
        for k, coef in enumerate(coefs):
            extra = {j: lift * c * self([j], [j])[0, 0] for j, c in coef.items() if lift}
            plain = [ends(results[i][k]) for i in first]
            lifted = [ends(results[i][k] + extra.get(j, 0)) for j, i in enumerate(first)]
            doubt = max(high - low for low, high in plain + lifted)
            yield Function(coef, [x[0] for x in plain], [x[0] for x in lifted], doubt)

    def is_psd(self, rows: list[int], lift: fmpq) -> bool:
        K = self(rows, rows).tolist()
        kept = [i for i, row in enumerate(K) if not all(x == 0 for x in row)]
        A = [[K[i][j] * (1 + lift) if i == j else K[i][j] for j in kept] for i in kept]
        definite, exact = self.is_definite(arb_mat(A).tolist()), self.matrix is fmpq_mat
        small = exact and len(A) ** 2 * sum(map(fmpq.height_bits, chain(*A))) <= 10 * MAX_WORK
        return definite or (small and min((-fmpq_mat(A)).charpoly().coeffs()) >= 0)  # det(x + A)

    def is_definite(self, A: list[list[arb]]) -> bool:
        """[[B, C], [C', D]] is so just when B and D − C'B⁻¹C are. A doubtful pivot gives False."""
        if not (h := len(A) // 2):
            return all(row[0] > 0 for row in A)
        sys.stderr.write(f"Factoring a block of {len(A)} rows\n" if h >= 200 else "")
        B, C = [row[:h] for row in A[:h]], arb_mat([row[h:] for row in A[:h]])
        S = arb_mat([row[h:] for row in A[h:]]) - C.transpose() * arb_mat(B).solve(C, nonstop=True)
        return self.is_definite(B) and self.is_definite(S.tolist())


class Problem:
    """Minimise ½|w|² + Σ cost·loss(target − y(g + b)) + total·b + b²/2B². Each side has its b."""

    def __init__(self, case: Json, witness: Json) -> None:
        keys = "C kernel loss intercept intercept_scaling sample_weight kind epsilon nu"
        s, y = fields(case["problem"], "problem", keys), case.get("y", [])
        (X, d), nu_form = table(case["X"], "X"), "nu" in s
        kind, n = choice(s, "kind", "classification", "regression", "one_class"), len(X)
        loss = choice(s, "loss", "hinge", "squared_hinge")
        self.mode = choice(s, "intercept", "free", "none", "penalized")
        self.n, self.regression, self.one_class = n, kind == "regression", kind == "one_class"
        self.nu_svc, self.nu_svr = nu_form and kind == "classification", nu_form and self.regression
        self.hard, self.squared = "C" not in s and not nu_form, "C" in s and loss != "hinge"
        C, self.B = (number(s.get(key, 1), key) for key in ("C", "intercept_scaling"))
        self.C = C = number(witness.get("C", 1), "C", exact=True) if self.nu_svc else C
        eps, nu = number(s.get("epsilon", 0), "epsilon"), number(s.get("nu", 1), "nu")
        weights = vector(s.pop("sample_weight", [1] * n), "sample_weight", n)
        need(min(C, self.B, nu, d) > 0, "C, intercept_scaling, nu and X's width must be positive")
        need(min(eps, 1 - nu, *weights) >= 0, "epsilon, 1 - nu and the weights must be at least 0")
        need("C" in s if self.regression else nu_form or "C" in case["problem"], "C is missing")
        need(self.nu_svr or ("epsilon" in s) == self.regression, "epsilon goes with regression")
        need(nu < 1 or not self.one_class, "one_class needs a nu below 1")
        need(not nu_form or (loss, self.mode) == ("hinge", "free"), "nu needs hinge and free")
        self.summary = {"X": [n, d], "weighted": {*weights} != {1}, "hard margin": self.hard} | s
        nu = fmpq(*decimal.Decimal(repr(float(nu))).as_integer_ratio())  # as it was typed
        self.eps, self.y, targets = ZERO if nu_form else eps, [1] * n, [fmpq(not nu_form)] * n
        if self.regression:
            self.y, t = [1] * n + [-1] * n, vector(y, "y", n)
            targets = [sign * x - self.eps for sign in (1, -1) for x in t]
        elif not self.one_class:
            need(isinstance(y, list) and len(y) == n and len({*y}) == 2, "y needs n binary labels")
            need(all(isinstance(x, str) or math.isfinite(x) for x in y), "y needs finite labels")
            self.y = [1 if label == larger else -1 for larger in [max(y)] for label in y]
        self.K = K = Kernel(s.get("kernel", "linear"), X * (len(self.y) // n), d)
        mirrored = (X[k].get(i, 0) == x[k] for i, x in enumerate(X) for k in x)
        need(K.formula or (d == n and all(mirrored)), "X must be a symmetric matrix")
        form = map(Row, range(2 * n), self.y, [C * weight for weight in weights] * 2, targets)
        self.rows = rows = [row for row in form if row.cost]
        costs = [sum(row.cost for row in rows if row.y == sign) for sign in {*self.y}]
        need(min(costs) > 0, "each class needs a row of positive weight")
        tie = min(fmpq(1, 2**22), min(row.cost for row in rows) / sum(costs) / 50)
        self.tie = tie + fmpq(len(self.y), 2**50) if self.mode == "free" else ZERO
        mass, self.most = nu * C * sum(weights), 2 * min(costs)
        self.mass = min(mass, self.most) if mass * (1 - self.tie) <= self.most else mass
        halves = [([r for r in rows if r.y == y], y * self.mass / 2) for y in (1, -1)]
        self.sides = halves if self.nu_svc or self.nu_svr else [(rows, mass * self.one_class)]

    def intercepts(self, side: Any, g: list[fmpq], mode: str, tie: fmpq) -> list[fmpq]:
        """The ends of the interval of b that is best for the scores g. A side is (rows, total)."""
        knots, found = [(r.y * r.target - g[r.i], r.y, r.cost) for r in side[0]], []
        if self.hard:
            low, high = max(k for k, y, _ in knots if y > 0), min(k for k, y, _ in knots if y < 0)
            found = [low, high] if low <= high else [(low + high) / 2] * 2
            return found if mode == "free" else [median([*found, ZERO]) * (mode != "none")] * 2
        for way, total in (1, side[1]), (-1, -side[1]):  # the upper end is the mirror's lower end
            # The slope is a + c·b. A row with y = 1 adds its term below its knot, any other above.
            terms = sorted(
                (k, y, -2 * C * k, 2 * C) if self.squared else (k, y, C * (tie * (y > 0) - y), ZERO)
                for k, y, C in ((way * k, way * y, C) for k, y, C in knots)
            )
            a = max(total, total * (1 - tie)) + sum(t[2] for t in terms if t[1] > 0)
            c = sum(t[3] for t in terms if t[1] > 0) + (self.B**-2 if mode == "penalized" else 0)
            b = terms[0][0] if self.one_class else min(terms[0][0], 0) - FAR
            for k, y, constant, rate in terms:
                a, c, b = (a - y * constant, c - y * rate, k) if a + c * k < 0 else (a, c, b)
            found.append(ZERO if mode == "none" else way * (max(b, -a / c) if c else b))
        return found

    def objective(self, v: Function, s: fmpq, shift: fmpq, mode: str) -> list[fmpq]:
        """At least P(s·v) at its best b, with `shift` added to each target. Empty if infinite."""
        g = [s * v.scores[i] - y * (shift + abs(s) * v.doubt) for i, y in enumerate(self.y)]
        P = s * s * square(v)[1] / 2
        for rows, total in self.sides:
            b = self.intercepts((rows, total), g, mode, ZERO)[0]
            slack = [(r.cost, max(r.target - r.y * (g[r.i] + b), 0)) for r in rows]
            loss = sum(cost * (x * x if self.squared else x) for cost, x in slack)
            P += loss + total * b + ((b / self.B) ** 2 / 2 if mode == "penalized" else 0)
        return [] if self.hard and loss else [P]

    def margin(self, f: Sparse, doubt: fmpq, eps: fmpq, eps_doubt: fmpq) -> fmpq:
        """A lower bound on the margin of a regression with the scores f."""
        t = {r.i: r.y * (r.target + self.eps) for r in self.rows}
        middle, residual = median(t.values()), median(abs(t[i] - f[i]) for i in t)
        S = median([abs(x - middle) for x in t.values() if x != middle] or [abs(middle) or ONE])
        low, high = (max(eps + s * eps_doubt, residual + s * doubt) for s in (-1, 1))
        return S / 100 if high <= S / 10**4 else min(low, S / 100) if low <= S / 10**4 else low

    def span(self, coef: Sparse) -> Sparse:
        """Σ coef·φ(row). With the linear kernel that is φ of one more point, w."""
        if self.K.name != "linear":
            return {j: c for j, c in coef.items() if c}
        self.K.points.append(w := Sparse())
        for j in filter(coef.get, coef):
            w.update({k: w.get(k, 0) + coef[j] * x for k, x in self.K.points[j].items()})
        return {len(self.K.points) - 1: ONE}

    def function(self, source: Json, exact: bool = True) -> Sparse:
        if "w" not in source:
            return self.span(dict(enumerate(vector(source["coef"], "coef", len(self.y), exact))))
        need(self.K.name == "linear", "w needs the linear kernel")
        self.K.points.append(dict(enumerate(vector(source["w"], "w", self.K.d, exact))))
        return {len(self.K.points) - 1: ONE}

    def samples(self, solution: Json, key: str) -> Sparse:
        """The model's outputs at the training rows, and at its probes, which join the points."""
        s, K = fields(solution.get(key, {}), key, "training probes at_probes"), self.K
        values = dict(enumerate(vector(s["training"], key, self.n))) if key in solution else {}
        need(not (s and (self.regression or self.one_class or self.nu_svc)), f"{key} needs C-SVC")
        if len(s) > 1:
            probes, d = table(s["probes"], "probes")
            need(d == K.d and K.psd, "probes need the columns of X, and a kernel PSD by theorem")
            values.update(enumerate(vector(s["at_probes"], key, len(probes)), len(K.points)))
            K.points += probes
        return values

    def feasible(self, witness: Json, key: str, cap: fmpq = ONE, spare: bool = False) -> Sparse:
        """α·y, for an α that is feasible with the costs times `cap`. If `spare`, Σα may be less."""
        a = vector(witness[key], key, len(self.y), exact=True)
        boxed = self.hard or self.squared or all(a[r.i] <= cap * r.cost for r in self.rows)
        idle = sum(a) - sum(a[r.i] for r in self.rows)
        need(min(a) >= 0 and boxed and not idle, f"{key} is within its bounds", NotProven)
        sides = [(self.rows, ZERO)] if spare and sum(a) <= self.mass else self.sides
        equal = all(sum(a[r.i] * r.y for r in rows) == total for rows, total in sides)
        need(equal or self.mode != "free", f"{key} meets its equalities", NotProven)
        return {r.i: a[r.i] * r.y for r in self.rows}


class Proof(Problem):
    """The clauses. Each method returns the statement that it has proven, or raises."""

    def claim(self, bounds: Any, theorem: Any, solution: Any, witness: Json, tol: fmpq) -> str:
        if not theorem and bounds == ["Infinity"] * 2 and self.hard:
            (u,) = self.K.functions([self.span(ay := self.feasible(witness, "overlap"))], ZERO, [])
            vanishes = any(ay.values()) and not u.doubt and not any(u.values[i] for i in ay)
            need(vanishes and (self.mode == "none" or not sum(ay.values())), "overlap", NotProven)
            return "No model meets the hard margin.\n"
        if not theorem:
            return "" if bounds == ["-Infinity", "Infinity"] else self.enclose(bounds, witness)[0]
        s = fields(solution, "solution", "alpha w b decision_function predict")
        scores, labels = self.samples(s, "decision_function"), self.samples(s, "predict")
        alone = not s.keys() & {"w", "alpha"}  # then the witness may give a function for the scores
        need(not alone or (scores and "b" not in s), "a pass needs w and b, alpha and b, or scores")
        model = fields(witness.get("probed", witness | {"b": 0}), "probed") if alone else s
        if "alpha" in s:  # in regression it is signed, and goes to the side of its sign
            alpha = zip(vector(s["alpha"], "alpha", self.n, True) * 2, self.y, strict=False)
            coef = dict(enumerate(y * (max(a * y, 0) if self.regression else a) for a, y in alpha))
        coefs = [self.function(model, alone) if alone or "w" in s else self.span(coef)]
        if theorem == "backward":
            eps = number(witness["epsilon"], "epsilon", True) if self.nu_svr else self.eps
            need("alpha" in s and eps >= 0, "the backward theorem needs alpha, and epsilon >= 0")
            ay = self.feasible(witness, "nearby", 1 + SLIP, spare=self.nu_svr and eps == 0)
            coefs.append(self.span(ay))
        b, (text, found) = number(model["b"], "b", True), self.enclose(bounds, witness, *coefs)
        w, f = found[0], {i: x + b for i, x in enumerate(found[0].values)}
        asked = {i: x for i, x in scores.items() if i in self.ay or i >= self.n or not alone}
        miss = max([ZERO, *((abs(f[i] - x) + w.doubt) / max(1, abs(x)) for i, x in asked.items())])
        f, text = (scores, text + ALONE.format(len(scores) - self.n)) if alone else (f, text)
        wrong = [abs(f[i]) + w.doubt for i in f if i in labels and labels[i] * f[i] <= w.doubt]
        need(max(0, 0 if alone else miss, *wrong) <= tol, "the outputs are those of f", NotProven)
        if theorem == "backward":
            return text + self.backward(f, w, found[1], ay, eps, tol)
        if alone and "probed" not in witness:
            return text + self.forward(asked, None, ZERO, witness, tol)
        return text + self.forward({i: f[i] for i in self.ay}, w, miss * alone, witness, tol)

    def enclose(self, bounds: Any, witness: Json, *coefs: Sparse) -> tuple[str, list[Function]]:
        """Prove the bounds. For a pass, evaluate `coefs` on the way, and keep r ≥ |v − w*|."""
        K, rows, mode, (low, high) = self.K, self.rows, self.mode, bounds
        lift, s = (number(witness.get(k, x), k, True) for k, x in (("lift", 0), ("stretch", 1)))
        need(0 <= lift <= (0 if K.psd else fmpq(1, 2**10)), "the lift is allowed", NotProven)
        centred = witness.get("centred") is True and mode == "free" and not self.one_class
        dual = "alpha" in witness or coefs or low != "-Infinity"
        ay = self.feasible(witness, "alpha") if dual else {r.i: ZERO for r in rows}
        mean = self.span({i: fmpq(centred and K.name == "linear", len(ay)) for i in ay})
        coefs = (self.span(ay), self.function(witness), mean, *coefs)
        used = [] if K.psd else [*{j % self.n for j in chain(ay, *coefs)}]
        need(len(used) <= MAX_PSD_ROWS, f"K can be proven PSD on at most {MAX_PSD_ROWS} rows")
        a, v, centre, *functions = K.functions([*coefs], lift, used)
        need(not used or K.is_psd(used, lift * self.n / len(self.y)), "K is PSD", NotProven)
        D = sum(r.y * r.target * ay[r.i] - self.squared * ay[r.i] ** 2 / r.cost / 4 for r in rows)
        D -= (square(a)[1] + (mode == "penalized") * (self.B * sum(ay.values())) ** 2) / 2
        P, scale = self.objective(v, s, ZERO, mode), self.C**2 if self.nu_svc else 1
        finite = P + self.objective(v, ZERO, ZERO, mode)
        need(low == "-Infinity" or number(low, "low") * scale <= D, "the lower bound", NotProven)
        above = high == "Infinity" or any(x <= number(high, "high") * scale for x in finite)
        need(above and (finite or not functions), "the upper bound", NotProven)
        if functions:
            self.v, self.D, self.P, self.ay, size = v, D, min(finite), ay, sqrt(*square(v))[1]
            radii = [sqrt(2 * (x - D))[1] + abs(s - 1) * size for x in P]
            self.r = min([*radii, sqrt(2 * max(self.P, -D))[1] + size])
            phi = [K([i], [i])[0, 0] * (1 + lift) - 2 * x for i, x in enumerate(centre.scores)]
            self.phi = [sqrt(*ends(x + square(centre)[1])) for x in phi]  # |φ(point) − centre|
            self.R = [max(self.phi[i][end] for i in ay) for end in (0, 1)]
        low = decimal.Context(12, decimal.ROUND_FLOOR).create_decimal(float(low))
        high = decimal.Context(12, decimal.ROUND_CEILING).create_decimal(float(high))
        text = f"Each K(x, x) is raised by a share of {shown(lift)} at most.\n" if lift else ""
        return f"{text}The optimal objective is between {low:g} and {high:g}.\n", functions

    def backward(self, f: Sparse, w: Any, near: Any, ay: Sparse, eps: fmpq, tol: fmpq) -> str:
        gaps, misses = [f[i] - near.scores[i] for i in ay], []
        b = {"free": (max(gaps) + min(gaps)) / 2, "penalized": self.B**2 * sum(ay.values())}
        for i, y, cost, target in self.rows:
            a, target = ay[i] * y, ONE if self.nu_svc else target + self.eps - eps
            x = target - y * f[i] - (a / cost / 2 if self.squared else 0)
            bounded = not (self.hard or self.squared) and a >= cost * (1 - SLIP)
            misses += [0 if bounded else x, -x if a > 0 else 0]  # the KKT conditions
        delta = max(misses + [abs(x - b.get(self.mode, 0)) + near.doubt for x in gaps]) + w.doubt
        margin = self.margin(f, w.doubt, eps, ZERO) if self.regression else ONE
        need(self.one_class or delta <= tol * margin, f"delta = {shown(delta)} is small", NotProven)
        need(square(w, near)[1] <= tol * square(w)[0], "w is near to w'", NotProven)
        s, g = delta / tol, [self.v.scores[i] for i in ay]  # the guard: f* ranges over s
        ranges = max(g) - min(g) - 2 * (self.r * self.R[1] + self.v.doubt) >= s
        beats = all(self.P < P for P in self.objective(w, ZERO, -s / 2, "free"))  # any constant
        wide = self.P < 0 and self.mass < self.most * (1 - s / 2)  # ν-SVC: it reaches ±1
        varies = wide if self.nu_svc else ranges or (beats and not self.one_class)
        need(varies or s == 0, f"the optimum ranges over {shown(s)}", NotProven)
        return BACKWARD.format(*map(shown, [delta, 2 * delta, sqrt(*square(w, near))[1]]))

    def forward(self, f: Sparse, w: Any, miss: fmpq, witness: Json, tol: fmpq) -> str:
        """g + b is within E of f*, and v within r of w*. f must be within A, and w √tol·W."""
        v, r, (R_low, R), size = self.v, self.r, self.R, sqrt(*square(self.v))
        e, doubt, root_tol = r * R + v.doubt, w.doubt if w else ZERO, sqrt(tol)[0]
        least = LEVEL * sum(abs(a) * self.phi[i][0] for i, a in self.ay.items())
        if (self.one_class or self.nu_svc) and size[1] + r <= least:  # the optimum is 0
            top, norm = max(map(abs, f.values())) + doubt, sqrt(*square(w))[1]
            if max(top, norm * R) <= tol if self.nu_svc else norm <= least and top <= least * R_low:
                return VANISHING.format(*map(shown, [size[1] + r, norm, top]))
        found = [self.intercepts(side, v.scores, self.mode, self.tie) for side in self.sides]
        (L1, H1), (L2, H2) = found[0], found[-1]
        L, H, rho, slip = (L1 + L2) / 2, (H1 + H2) / 2, ONE, e * self.nu_svc  # slip ≥ |ρ − ρ*|
        if self.nu_svc:
            rho = median([(L2 - H1) / 2, number(witness.get("rho", 0), "rho", True), (H2 - L1) / 2])
            need(rho > e, "the optimal rho is positive", NotProven)
            L, H = max(L1 + rho, L2 - rho) / rho, min(H1 + rho, H2 - rho) / rho
        g, gaps = [v.scores[i] / rho for i in self.ay], {i: f[i] - v.scores[i] / rho for i in f}
        G, mean = max(abs(min(g) + L), abs(max(g) + H)), sum(g) / len(g)
        common = (0 if self.mode == "none" else e) + slip * G + v.doubt
        E = {i: (common + r * self.phi[i][1]) / (rho - slip) for i in f}
        std = sqrt(sum((x - mean) ** 2 for x in g) / len(g))  # that of f* is within `blur`
        blur, r = (e + slip * std[1]) / (rho - slip), (r + slip * size[1] / rho) / (rho - slip)
        b = median([L, (max(gaps.values()) + min(gaps.values())) / 2, H])
        margin, yard = (std[0] - blur, abs(b) - e) if self.one_class else (ONE, ONE)
        if self.regression:
            eps = (max(L1 - H2, ZERO) / 2, e) if self.nu_svr else (self.eps, ZERO)
            margin = yard = self.margin({i: v.scores[i] + b for i in f}, max(E.values()), *eps)
        limits = [(root_tol * min(margin, std[0] - blur), size[0] / rho - r)]
        if std[1] + blur <= LEVEL * yard:  # the optimum is constant
            objective = 0 if self.one_class or self.nu_svc else sqrt(2 * self.D)[0]
            limits += [(tol * yard, max(limits[0][1], objective, yard / R if R else 0))]
        u = {i: 1 if self.regression or self.one_class else max(1, abs(f[i]) - doubt) for i in f}
        apart = sqrt(*square(w, v, 1 / rho))[1] + r if w else r
        for A, W in limits:
            room = [(gaps[i], A * u[i] - E[i]) for i in f]
            b = median([L, (max(x - d for x, d in room) + min(x + d for x, d in room)) / 2, H])
            within = max(miss, *((abs(gaps[i] - b) + E[i] + doubt) / u[i] for i in f))
            if within <= A and (not w or apart <= root_tol * W):
                return FORWARD.format(*map(shown, [within, A, apart]))
        raise NotProven("f and w are near to an optimum")


def verify(document: Any) -> str:
    """The statement that a parsed proof file proves. Raises NotProven or NoProof."""
    try:
        keys = "parts" if "parts" in fields(document, "a proof file") else "X y problem solution"
        case = fields(document, "a proof file", f"format_version proof {keys}")
        proof = fields(case["proof"], "proof")
        need(case.get("format_version", 1) == proof["version"] == 1, "the version must be 1")
        need(0 < (tol := number(proof["tol"], "tol")) < 1, "tol must be between 0 and 1")
        title = f"{proof.get('name', 'Model')!a:.200}: {proof['verdict']} at tol {float(tol)}"
        passed = choice(proof, "verdict", "pass", "fail", "inconclusive") == "pass"
        if "parts" in case:
            need(statements := [*map(verify, case["parts"])], "parts must be a list of proofs")
            claims = {(part["proof"]["verdict"], part["proof"]["tol"]) for part in case["parts"]}
            need(not passed or claims == {("pass", proof["tol"])}, "every part passes", NotProven)
            return "\n\n".join([f"{title}, in {len(statements)} parts.", *statements])
        theorem = choice(proof, "theorem", None, "backward", "forward")
        need(passed == bool(theorem), "a pass, and only a pass, has a theorem")
        with ctx.workprec(320):
            p = Proof(case, witness := fields(proof.get("witness", {}), "witness"))
            text = p.claim(proof["objective_bounds"], theorem, case.get("solution"), witness, tol)
        return f"{title}\n{json.dumps(p.summary)}\n{text}" + (not passed) * "No more is proven."
    except NotProven as clause:
        raise NotProven(f"{title}: {clause}") from None
    except (LookupError, TypeError, ValueError, ArithmeticError) as error:
        raise NoProof(f"a key is missing or a value is damaged ({error!a:.200})") from error


def main(argv: list[str]) -> int:
    def unique(pairs: list[tuple[str, Any]]) -> Json:
        need(len(dict(pairs)) == len(pairs), "an object may have each key only once")
        return dict(pairs)

    try:
        need(len(argv) == 1, "usage: python verify.py PROOF")
        content = Path(argv[0]).read_bytes()
        statement = verify(json.loads(content.decode("utf-8-sig"), object_pairs_hook=unique))
        print(f"The proof with SHA-256 {hashlib.sha256(content).hexdigest()} holds.\n{statement}")
    except NotProven as clause:
        print(f"Not proven: {clause}.")
        return 1
    except (NoProof, OSError, ValueError, RecursionError, MemoryError) as error:
        print(f"This is no proof that can be checked: {error}.", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
