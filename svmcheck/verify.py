"""Check a proof about an SVM: python verify.py PROOF. Exit 0: it holds; 1: it fails; 2: no proof.
docs/reference/proofs.md has the format, and each step's reason. Decisions compare rationals."""

import decimal
import json
import math
import sys
from bisect import bisect_left
from collections import namedtuple
from itertools import accumulate, chain, product
from pathlib import Path
from statistics import median
from typing import Any

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

MAX_ROWS, MAX_PSD_ROWS, MAX_BITS, MAX_WORK = 10**6, 2000, 2**16, 2 * 10**10
LEVEL = fmpq(1, 2**30)  # an optimum that varies by less than this share of its scale is constant
SLIP = fmpq(1, 2**21)  # how far a cost may have been rounded to float32
ZERO, ONE, FAR = fmpq(0), fmpq(1), fmpq(2**4096)
Sparse = dict[int, fmpq]
Interval = namedtuple("Interval", "low high")
Row = namedtuple("Row", "i y cost target")
# Σ coef·φ, or w = coef = image if linear: <u, v> = u.coef·v.image. Its values are `scores` by the
# lifted kernel, each right to within `doubt`, and the intervals `plain` by the kernel itself.
Function = namedtuple("Function", "coef image scores plain doubt")
BACKWARD = """f is within {} of the exact optimum\nof a problem in which each row's margin or \
tube moves by at most {},\nand C by float32 rounding. w is within {} of that optimum's w."""
FORWARD = """f is within {} of an optimum\n({} is allowed; for a classifier, both are relative \
where |f| > 1).\nw is within {} of the optimal w. Sums of C equal in float32 count as tied."""


class NoProof(Exception): ...  # the file is damaged, or too large to check


class NotProven(Exception): ...  # a clause does not follow from the witness


def need(condition: Any, rule: str, error: type[Exception] = NoProof) -> None:
    if not condition:
        raise error(rule)


def ends(x: fmpq | arb) -> Interval:  # rationals around x, on a grid: exp(-1e300) is too long
    if isinstance(x, fmpq):
        return Interval(x, x)
    need(x.is_finite(), "the kernel must be defined on every row")
    return Interval((x * FAR).lower().floor().fmpq() / FAR, (x * FAR).upper().ceil().fmpq() / FAR)


def sqrt(*x: fmpq) -> Interval:  # of a number that is not negative, or of its two bounds
    return Interval(ends(arb(max(x[0], 0)).sqrt()).low, ends(arb(max(x[-1], 0)).sqrt()).high)


def dot(x: Sparse, z: Sparse) -> fmpq:
    return sum((x[k] * z[k] for k in x.keys() & z.keys()), ZERO)


def square(u: Function, v: Function, t: fmpq = ZERO) -> Interval:  # |u − t·v|², for t ≥ 0
    coef = {j: u.coef.get(j, 0) - t * v.coef.get(j, 0) for j in u.coef | v.coef}
    middle = dot(coef, u.image) - t * dot(coef, v.image)
    doubt = (u.doubt + t * v.doubt) * sum(map(abs, coef.values()))
    return Interval(middle - doubt, middle + doubt)


def shown(x: fmpq) -> str:  # rounded up
    return f"{decimal.Context(3, decimal.ROUND_CEILING).divide(int(x.p), int(x.q)):g}"


def fields(value: Any, name: str, *keys: str) -> Any:  # less its nulls; no key may go unread
    need(isinstance(value, dict), f"{name} must be a JSON object")
    need(not keys or value.keys() <= {*keys}, f"{name} may have only the keys {keys}")
    return {key: item for key, item in value.items() if item is not None}


def choice(source: Any, key: str, *options: Any) -> Any:  # by default the first
    need(source.setdefault(key, options[0]) in options, f"{key} must be one of {options}")
    return source[key]


def number(x: Any, name: str, exact: bool = False) -> fmpq:  # a float64, or if exact also "p/q"
    if exact and isinstance(x, str) and len(x) <= MAX_BITS and set(x) <= set("-/0123456789"):
        return fmpq(x)
    need(type(x) in (int, float) and abs(x) <= sys.float_info.max, f"{name} needs finite numbers")
    return fmpq(*float(x).as_integer_ratio())


def vector(values: Any, name: str, n: int, exact: bool = False, start: int = 0) -> Sparse:
    need(isinstance(values, list) and len(values) == n, f"{name} must be a list of {n} numbers")
    numbers = [number(value, name, exact) for value in values]
    common = accumulate({int(x.q) for x in numbers if exact}, math.lcm)
    need(all(q.bit_length() <= MAX_BITS for q in common), f"{name} has too long a denominator")
    return dict(enumerate(numbers, start))


def table(X: Any, name: str) -> tuple[list[Sparse], int]:  # dense or sparse: rows, and width
    if isinstance(X, list):
        return [vector(row, name, len(X[0])) for row in X], len(X[0])
    n, d = fields(X, name, "shape", "rows", "columns", "values")["shape"]
    need(n <= MAX_ROWS, f"a sparse {name} may have at most {MAX_ROWS} rows")
    rows: list[Sparse] = [{} for _ in range(n)]
    for i, k, x in zip(X["rows"], X["columns"], X["values"], strict=True):
        need(0 <= i < n and k == int(k) and 0 <= k < d and k not in rows[i], f"{name}: bad index")
        rows[i][k] = number(x, name)
    return rows, d


class Kernel:
    """K + lift·diag(K) on the points X: in rationals where it can be, and otherwise in balls."""

    def __init__(self, given: Any, X: list[Sparse], d: int, lift: fmpq) -> None:
        plain = ("linear", "conjunctions", "precomputed")
        defaults = {"name": None, "gamma": 1, "degree": 3, "coef0": 0}
        s = defaults | fields({"name": given} if given in plain else given, "kernel", *defaults)
        self.name = name = choice(s, "name", *plain, "poly", "rbf", "sigmoid")
        gamma, degree, coef0 = (number(s[key], key) for key in ("gamma", "degree", "coef0"))
        need(name != "poly" or 0 <= degree <= 1024, "degree must be from 0 to 1024")
        need(name != "rbf" or gamma >= 0, "rbf needs gamma >= 0")
        whole = name == "poly" and degree.q == 1
        self.matrix = fmpq_mat if whole or name in plain else arb_mat
        self.psd = name in ("linear", "rbf", "conjunctions") or (whole and min(gamma, coef0) >= 0)
        need(0 <= lift <= (0 if self.psd else fmpq(1, 2**10)), "the lift is allowed", NotProven)
        self.X, self.d, self.lift, self.args = X, d, lift, (gamma, degree, coef0)

    def block(self, rows: Any, columns: list[int]) -> Any:  # K[rows, columns], without the lift
        A, B = [self.X[i] for i in rows], [self.X[j] for j in columns]
        gamma, degree, coef0 = self.args
        if self.name == "precomputed":
            return fmpq_mat([[x.get(j % self.d, 0) for j in columns] for x in A])
        if self.name == "conjunctions":
            return fmpq_mat([[math.prod(1 + x[k] * z.get(k, 0) for k in x) for z in B] for x in A])
        if self.d > 10 * median(map(len, A + B)):  # sparse
            K = [dot(x, z) for x, z in product(A, B)]
        else:
            U, V = (fmpq_mat([[x.get(k, 0) for k in range(self.d)] for x in M]) for M in (A, B))
            K = (U * V.transpose()).entries()
        if self.name == "rbf":
            norms = zip(K, product([dot(x, x) for x in A], [dot(z, z) for z in B]), strict=True)
            K = [arb(-gamma * (xx - 2 * xz + zz)).exp() for xz, (xx, zz) in norms]
        elif self.name == "sigmoid":
            K = [arb(gamma * xz + coef0).tanh() for xz in K]
        elif self.name == "poly":
            K = [(gamma * xz + coef0) ** (degree.p if degree.q == 1 else arb(degree)) for xz in K]
        return self.matrix(len(A), len(B), K)

    def functions(self, coefs: list[Sparse]) -> list[Function]:  # at every point, in one pass
        n, support, sums, functions = len(self.X), sorted({0}.union(*coefs)), [], []
        if self.name == "linear":
            scores = [([dot(w, x) for x in self.X], w) for w in coefs]
            return [Function(w, w, g, [*map(ends, g)], ZERO) for g, w in scores]
        features = 0 if self.name == "precomputed" else sum(map(len, self.X)) // n
        degree = {"poly": self.args[1], "conjunctions": features}.get(self.name, 0)
        work = n * len(support) * (50 + features + degree**2)
        need(work <= MAX_WORK, "checking it would take too long")
        weights = self.matrix([[coef.get(j, 0) for coef in coefs] for j in support])
        for i in range(0, n, 100):
            sys.stderr.write(f"Kernel rows: {i} of {n}\n" if work > 10**7 else "")
            sums += (self.block(range(i, min(i + 100, n)), support) * weights).tolist()
        for coef, column in zip(coefs, zip(*sums, strict=True), strict=True):
            extra = {j: self.lift * coef[j] * self.block([j], [j])[0, 0] for j in coef if self.lift}
            plain = [ends(x) for x in column]
            lifted = [ends(x + extra.get(i, 0)) for i, x in enumerate(column)]
            g, doubt = [x.low for x in lifted], max(x.high - x.low for x in plain + lifted)
            functions.append(Function(coef, dict(enumerate(g)), g, plain, doubt))
        return functions

    def is_psd(self, rows: list[int], lift: fmpq) -> bool:  # if singular, by det(x + A)'s signs
        K = self.block(rows, rows).tolist()
        kept = [i for i, row in enumerate(K) if not all(x == 0 for x in row)]
        A = [[K[i][j] * (1 + lift) if i == j else K[i][j] for j in kept] for i in kept]
        bits = sum(map(fmpq.height_bits, chain(*A))) if self.matrix is fmpq_mat else math.inf
        definite, small = self.is_definite(arb_mat(A).tolist()), len(A) ** 2 * bits <= 10 * MAX_WORK
        return definite or (small and min((-fmpq_mat(A)).charpoly().coeffs()) >= 0)

    def is_definite(self, A: list[list[arb]]) -> bool:
        """[[B, C], [C', D]] is so just when B and D − C'B⁻¹C are. A doubtful pivot gives False."""
        if (h := len(A) // 2) == 0:
            return all(row[0] > 0 for row in A)
        sys.stderr.write(f"Factoring a block of {len(A)} rows\n" if h >= 200 else "")
        B, C, D = [r[:h] for r in A[:h]], arb_mat([r[h:] for r in A[:h]]), [r[h:] for r in A[h:]]
        schur = arb_mat(D) - C.transpose() * arb_mat(B).solve(C, nonstop=True)
        return self.is_definite(B) and self.is_definite(schur.tolist())


class Problem:
    """Minimise ½|w|² + Σ cost·loss(target − y(g + b)) + total·b + b²/2B². Each side has its b."""

    def __init__(self, case: Any, witness: Any) -> None:
        keys = "C kernel loss intercept intercept_scaling sample_weight kind epsilon nu"
        s = fields(case["problem"], "problem", *keys.split())
        kind = choice(s, "kind", "classification", "regression", "one_class")
        self.regression, self.one_class = kind == "regression", kind == "one_class"
        self.signs, self.nu = kind == "classification", "nu" in s  # scores past ±1 count relatively
        self.nu_svc, self.nu_svr = self.nu and self.signs, self.nu and self.regression
        self.hard = self.signs and not self.nu and case["problem"]["C"] is None
        self.squared = choice(s, "loss", "hinge", "squared_hinge") != "hinge" and not self.hard
        self.mode = choice(s, "intercept", "free", "none", "penalized")
        need(not self.nu or (self.mode == "free" and not self.squared), "nu needs hinge and free")
        C = witness.get("C", 1) if self.nu_svc else s["C"] if self.regression else s.get("C", 1)
        self.C, self.B = number(C, "C", self.nu_svc), number(s.get("intercept_scaling", 1), "B")
        self.eps = number(s["epsilon"], "epsilon") if self.regression and "nu" not in s else ZERO
        nu = number(s["nu"] if self.one_class else s.get("nu", 1), "nu")
        nu = fmpq(*decimal.Decimal(repr(float(nu))).as_integer_ratio())  # as it was typed
        (X, d), self.k = table(case["X"], "X"), 1 + self.regression  # each row has k copies
        weights = vector(s.pop("sample_weight", [1] * (n := len(X))), "sample_weight", n).values()
        need(min(self.C, self.B, nu) > 0, "C, intercept_scaling and nu must be positive")
        need(min(self.eps, 1 - nu, *weights) >= 0, "epsilon, 1 - nu and weights must be at least 0")
        self.facts = {"rows": n, "columns": d, "weighted": {*weights} != {1}, "hard": self.hard} | s
        self.n, self.y, targets = n, [1] * n, [ONE if self.signs and not self.nu else ZERO] * n
        if self.regression:  # each row twice
            self.y, self.t = [1] * n + [-1] * n, vector(case["y"], "y", n)
            targets = [y * self.t[i % n] - self.eps for i, y in enumerate(self.y)]
        elif not self.one_class:
            y, larger = case["y"], max(case["y"])
            need(len(y) == n and len({*y}) == 2 and min(y) < larger, "y needs n binary labels")
            self.y = [1 if label == larger else -1 for label in y]
        form = map(Row, range(2 * n), self.y, [self.C * x for x in weights] * 2, targets)
        self.rows = rows = [row for row in form if row.cost > 0]
        lift = number(witness.get("lift", 0), "lift", exact=True)
        self.K = Kernel(s.get("kernel", "linear"), X * self.k, d, lift)
        symmetric = (X[k].get(i, 0) == x[k] for i, x in enumerate(X) for k in x)
        need(self.K.name != "precomputed" or (d == n and all(symmetric)), "X must be symmetric")
        costs = [sum(row.cost for row in rows if row.y == y) for y in {*self.y}]
        need(min(costs) > 0, "each class needs a row of positive weight")
        tie = min(fmpq(1, 2**22), min(row.cost for row in rows) / sum(costs) / 50)
        self.tie = tie + fmpq(len(self.y), 2**50) if self.mode == "free" else ZERO
        mass, self.most = nu * self.C * sum(weights), 2 * min(costs)
        self.mass = min(mass, self.most) if mass * (1 - self.tie) <= self.most else mass
        self.sides = [(rows, mass if self.one_class else ZERO)]  # each is (rows, total)
        if self.nu_svc or self.nu_svr:
            self.sides = [([r for r in rows if r.y == y], y * self.mass / 2) for y in (1, -1)]

    def intercepts(self, rows: Any, total: fmpq, g: Any, mode: str, tie: fmpq) -> Interval:
        """The b that are best for the scores g. A row's breakpoint is the b that it asks for."""
        breaks = [(row.y * row.target - g[row.i], row.y, row.cost) for row in rows]
        if mode == "none":
            return ends(ZERO)
        if self.hard:
            low, high = max(k for k, y, _ in breaks if y > 0), min(k for k, y, _ in breaks if y < 0)
            low, high = min(low, (low + high) / 2), max(high, (low + high) / 2)  # if they cross
            return Interval(low, high) if mode == "free" else ends(median([low, ZERO, high]))
        ridge = 1 / self.B**2 if mode == "penalized" else ZERO
        mirror = self.least_intercept([(-k, -y, C) for k, y, C in breaks], -total, ridge, tie)
        return Interval(self.least_intercept(breaks, total, ridge, tie), -mirror)

    def least_intercept(self, breaks: list[Any], total: fmpq, ridge: fmpq, tie: fmpq) -> fmpq:
        def slope(b: fmpq) -> fmpq:  # of P, just right of b; the tie weakens each pull upwards
            losing = [(k, y, C) for k, y, C in breaks if (b < k if y > 0 else b >= k)]
            pulls = [2 * C * (b - k) if self.squared else -y * C for k, y, C in losing] + [total]
            return sum((x if x > 0 or self.squared else x * (1 - tie) for x in pulls), ridge * b)

        outside = [] if self.one_class else [ZERO, min(breaks)[0] - FAR]  # for a ridge, and for ν
        j = bisect_left(places := sorted([k for k, _, _ in breaks] + outside), 0, key=slope)
        left, right = places[max(j - 1, 0)], places[j]  # between these the slope is linear
        rise = 2 * (slope((left + right) / 2) - slope(left))
        return min(left - slope(left) * (right - left) / rise, right) if rise else right

    def objective(self, v: Function, s: fmpq, shift: fmpq, mode: str) -> list[fmpq]:
        """At least P(s·v) at its best b, with `shift` added to each target. Empty if infinite."""
        g = [s * v.scores[i] - y * (shift + abs(s) * v.doubt) for i, y in enumerate(self.y)]
        P = s * s * square(v, v).high / 2
        for rows, total in self.sides:
            b = self.intercepts(rows, total, g, mode, ZERO).low
            slacks = [(r.cost, max(r.target - r.y * (g[r.i] + b), 0)) for r in rows]
            loss = sum(cost * (x * x if self.squared else x) for cost, x in slacks)
            P += loss + total * b + ((b / self.B) ** 2 / 2 if mode == "penalized" else 0)
        return [] if self.hard and loss > 0 else [P]

    def margin(self, f: Sparse, doubt: fmpq, eps: Interval) -> fmpq:
        """At most max(ε, median residual), or for a perfect fit a share of the targets' scale S."""
        t = {row.i: self.t[row.i] for row in self.rows if row.y > 0}
        middle, miss = median(t.values()), median(abs(t[i] - f[i]) for i in t)
        S = median([abs(x - middle) for x in t.values() if x != middle] or [abs(middle) or ONE])
        return S / 100 if max(eps.high, miss + doubt) <= S / 10**4 else max(eps.low, miss - doubt)

    def span(self, coef: Sparse) -> Sparse:  # Σ coef·φ(row), as its w if the kernel is linear
        w, coef = Sparse(), {j: c for j, c in coef.items() if c}
        for j in coef if self.K.name == "linear" else []:
            w.update({k: w.get(k, 0) + coef[j] * x for k, x in self.K.X[j].items()})
        return w if self.K.name == "linear" else coef

    def function(self, source: Any) -> Sparse:  # one that the file gives by w or by coef
        need(self.K.name == "linear" or "w" not in source, "w needs the linear kernel")
        if "w" in source:
            return vector(source["w"], "w", self.K.d, exact=True)
        return self.span(vector(source["coef"], "coef", len(self.y), exact=True))

    def feasible(self, witness: Any, key: str, cap: fmpq = ONE, spare: bool = False) -> Sparse:
        """α·y, for an α that is feasible with the costs times `cap`. If `spare`, Σα may be less."""
        given = vector(witness[key], key, len(self.y), exact=True)
        a = {row.i: given[row.i] for row in self.rows}  # an idle row has no multiplier
        boxed = self.hard or self.squared or all(a[r.i] <= cap * r.cost for r in self.rows)
        need(min(a.values()) >= 0 and boxed, f"{key} is within its bounds", NotProven)
        sides = [(self.rows, ZERO)] if spare and sum(a.values()) <= self.mass else self.sides
        equal = all(sum(a[r.i] * r.y for r in rows) == total for rows, total in sides)
        need(equal or self.mode != "free", f"{key} meets its equalities", NotProven)
        return {i: a[i] * self.y[i] for i in a}

    def add_samples(self, solution: Any, key: str) -> Sparse:
        """The model's outputs at the rows, and at its probes, which join the kernel's points."""
        s = fields(solution.get(key, {}), key, "training", "probes", "at_probes")
        probes, d = table(s["probes"], "probes") if len(s) > 1 else ([], self.K.d)
        need(not probes or (self.K.psd and d == self.K.d), "unsuitable probes")
        values = vector(s.get("at_probes", []), key, len(probes), start=len(self.K.X))
        self.K.X += probes
        return vector(s["training"] * self.k, key, len(self.y)) | values if key in solution else {}


class Optimum:
    """Weak duality gives D ≤ P* ≤ P. Then |v − w*| ≤ r, and w* scores within e = r·R of v."""

    def __init__(self, p: Problem, witness: Any, bounds: Any, others: list[Sparse]) -> None:
        K, ay = p.K, p.feasible(witness, "alpha")
        coefs = [p.span(ay), p.function(witness), *others]
        used = [] if K.psd else sorted({j % p.n for j in chain(ay, *coefs)})
        need(len(used) <= MAX_PSD_ROWS, f"K can be proven PSD on at most {MAX_PSD_ROWS} rows")
        a, v, *self.others = K.functions(coefs)
        need(K.psd or K.is_psd(used, K.lift * p.n / len(p.y)), "the kernel is PSD", NotProven)
        D = sum(row.y * row.target * ay[row.i] for row in p.rows) - square(a, a).high / 2
        D -= sum(ay[row.i] ** 2 / (4 * row.cost) for row in p.rows) if p.squared else 0
        D -= (p.B * sum(ay.values())) ** 2 / 2 if p.mode == "penalized" else 0
        D = D if p.one_class or p.nu_svc else max(D, ZERO)  # no other objective is negative
        s = number(witness.get("stretch", 1), "stretch", exact=True)
        stretched, constant = (p.objective(v, t, ZERO, p.mode) for t in (s, ZERO))
        (low, high), scale, finite = bounds, p.C**2 if p.nu_svc else 1, stretched + constant
        need(low == "-Infinity" or number(low, "low") * scale <= D, "the lower bound", NotProven)
        above = high == "Infinity" or any(P <= number(high, "high") * scale for P in finite)
        need(above and (finite or not others), "the upper bound", NotProven)
        if others:  # it is a pass, which needs r
            self.p, self.ay, self.v, self.D, self.P = p, ay, v, D, min(finite)
            self.size = sqrt(*square(v, v))
            radii = [sqrt(2 * (P - D)).high + abs(s - 1) * self.size.high for P in stretched]
            self.r = min([*radii, sqrt(2 * max(self.P, -D)).high + self.size.high])  # ½|w*|² ≤ |P*|
            centred = witness.get("centred") and p.mode == "free" and not p.one_class
            c = p.span(dict.fromkeys(ay, ONE / len(ay))) if centred and K.name == "linear" else {}
            cc, diagonal = dot(c, c), [ends(K.block([i], [i])[0, 0]).high for i in range(len(K.X))]
            phi = [(1 + K.lift) * diagonal[i] - 2 * dot(x, c) + cc for i, x in enumerate(K.X)]
            self.lengths = [sqrt(x).high for x in phi]  # |φ − c|, since b absorbs w·c
            self.R = max(self.lengths[i] for i in ay)

    def backward(self, f: Sparse, ay: Sparse, eps: fmpq, margin: fmpq, tol: fmpq) -> str:
        """f is within δ of the function of α′ = ay·y, and of what the KKT conditions ask for α′."""
        p, (w, near) = self.p, self.others
        gaps = [f[i] - near.scores[i] for i in ay]
        b = {"free": (max(gaps) + min(gaps)) / 2, "penalized": p.B**2 * sum(ay.values())}
        misses = [abs(gap - b.get(p.mode, 0)) + near.doubt for gap in gaps]
        for i, y, cost, target in p.rows:
            a, target = ay[i] * y, ONE if p.nu_svc else target + p.eps - eps
            excess = target - y * f[i] - (a / (2 * cost) if p.squared else 0)
            at_bound = not (p.hard or p.squared) and a >= cost * (1 - SLIP)
            misses += [0 if at_bound else excess, -excess if a > 0 else 0]
        delta, apart = max(misses) + w.doubt, square(w, near, ONE).high
        need(p.one_class or delta <= tol * margin, "the miss is within tol", NotProven)
        need(apart <= tol * square(w, w).low, "w is near to that of a feasible alpha", NotProven)
        span, g = delta / tol, [self.v.scores[i] for i in ay]  # f* must range over this span
        by_scores = max(g) - min(g) - 2 * (self.r * self.R + self.v.doubt) >= span
        by_loss = all(self.P < flat for flat in p.objective(w, ZERO, -span / 2, "free"))
        by_margin = self.P < 0 and p.mass < p.most * (1 - span / 2)
        ranges = by_margin if p.nu_svc else by_scores or (by_loss and not p.one_class)
        need(ranges or span == 0, f"the optimal scores span at least {shown(span)}", NotProven)
        return BACKWARD.format(shown(delta), shown(2 * delta), shown(sqrt(apart).high))

    def forward(self, f: Sparse, w: Any, misfit: Any, rho: fmpq, tol: fmpq) -> str:
        """For each b in [L, H], g + b is within E of an f*. f may be off by A, and w by √tol·W."""
        p, v, R, doubt, has_b = self.p, self.v, self.R, self.others[0].doubt, self.p.mode != "none"
        terms = sum(abs(a) * (self.lengths[i] + R / 2**300) for i, a in self.ay.items())  # of w*
        if (p.one_class or p.nu_svc) and self.size.high + self.r <= terms / 2**70:  # f* vanishes
            top, size = max(map(abs, f.values())) + doubt, sqrt(*square(w, w)).high if w else ZERO
            if max(top, size * R) <= (tol if p.nu_svc else terms * R / 2**48) and (R or not size):
                return f"|f| <= {shown(top)}. |w| <= {shown(size)}. w* is 0 to 2^-70 of its terms."
        (L1, H1), (L2, H2) = (p.intercepts(*p.sides[k], v.scores, p.mode, p.tie) for k in (0, -1))
        L, H, e, slip = (L1 + L2) / 2, (H1 + H2) / 2, self.r * R + v.doubt, ZERO
        if p.nu_svc:  # compare with f*/ρ*, where ρ* is within `slip` of ρ
            rho, slip = median([(L2 - H1) / 2, rho, (H2 - L1) / 2]), e
            need(rho > slip, "the optimal rho is positive", NotProven)
            L, H = max(L1 + rho, L2 - rho) / rho, min(H1 + rho, H2 - rho) / rho
        g, gaps = [v.scores[i] / rho for i in self.ay], {i: f[i] - v.scores[i] / rho for i in f}
        E = {i: slip * max(abs(v.scores[i] / rho + b) for b in (L, H)) + v.doubt for i in f}
        E = {i: (E[i] + e * has_b + self.r * self.lengths[i]) / (rho - slip) for i in f}
        r = (self.r + slip * self.size.high / rho) / (rho - slip)
        std = sqrt(sum(x * x for x in g) / len(g) - (sum(g) / len(g)) ** 2)
        blur = (e + slip * std.high) / (rho - slip)  # that of f* is so near to it
        b = median([L, (max(gaps.values()) + min(gaps.values())) / 2, H])
        margin, yard = (std.low - blur, abs(b) - e) if p.one_class else (ONE, ONE)
        if p.regression:
            tube = Interval((x := max(L1 - H2, ZERO) / 2) - e, x + e) if p.nu_svr else ends(p.eps)
            margin = yard = p.margin({i: v.scores[i] + b for i in f}, max(E.values()), tube)
        A, W = sqrt(tol).low * min(margin, std.low - blur), self.size.low / rho - r
        scale = yard if p.regression and self.P == 0 else min(yard, terms * R / rho)
        if min(std.high + blur, (self.size.high / rho + r) * R) <= LEVEL * scale:  # f* is constant
            A, W = max(A, tol * yard), max(W, sqrt(2 * self.D).low, yard / R if R else 0)
        unit = {i: max(1, abs(f[i]) - doubt) if p.signs else 1 for i in f}
        room = [(gaps[i], A * unit[i] - E[i]) for i in f]  # b may be so far from each gap
        b = median([L, (max(x - d for x, d in room) + min(x + d for x, d in room)) / 2, H])
        within = max(ZERO, misfit, *((abs(gaps[i] - b) + E[i] + doubt) / unit[i] for i in f))
        apart = sqrt(*square(w, v, 1 / rho)).high + r if w else r
        need(within <= A, "f is near to an optimum", NotProven)
        need(not w or apart <= sqrt(tol).low * W, "w is near to an optimum", NotProven)
        return FORWARD.format(shown(within), shown(A), shown(apart))


def prove_pass(p: Problem, solution: Any, proof: Any, witness: Any, tol: fmpq) -> str:
    """Read the model f, hold its outputs to it, and apply the theorem that the proof names."""
    s = fields(solution, "solution", "alpha", "w", "b", "decision_function", "predict")
    scores, labels = p.add_samples(s, "decision_function"), p.add_samples(s, "predict")
    need(not (labels and p.regression), "the outputs of a regression are its decision_function")
    alone = not s.keys() & {"w", "alpha"}  # then the witness may give a function for the scores
    need(not alone or (scores and "b" not in s), "a pass needs w, alpha or scores")
    model = fields(witness.get("probed", witness | {"b": 0}), "probed") if alone else s
    signed = len(given := s.get("alpha", [0] * len(p.y))) == p.n and p.regression  # α − α*
    alpha = vector(given, "alpha", p.n if signed else len(p.y), exact=True)
    coef = {i + p.n if signed and a < 0 else i: a * p.y[i] for i, a in alpha.items()}
    coefs = [p.function(model) if alone or "w" in s else p.span(coef)]
    eps = number(witness.get("epsilon", 0), "epsilon", exact=True) if p.nu_svr else p.eps
    if proof["theorem"] == "backward":
        need("alpha" in s and eps >= 0, "the backward theorem needs alpha, and epsilon >= 0")
        ay = p.feasible(witness, "nearby", 1 + SLIP, spare=p.nu_svr and eps == 0)
        moved = sum(abs(ay.get(i, 0) - coef.get(i, 0)) for i in ay | coef)
        need(moved <= 4 * tol * sum(map(abs, alpha.values())), "alpha is near feasible", NotProven)
        coefs.append(p.span(ay))
    best = Optimum(p, witness, proof["objective_bounds"], coefs)
    w, b = best.others[0], number(model["b"], "b", exact=True)
    f = {i: x.low + b for i, x in enumerate(w.plain)}
    asked = {i: x for i, x in scores.items() if i in best.ay or i >= len(p.y) or not alone}
    fit = [(abs(f[i] - x) + w.doubt) / max(1, p.signs * abs(x)) for i, x in asked.items()]
    f, misfit = scores if alone else f, max([ZERO, *fit])
    wrong = [abs(f[i]) + w.doubt for i in f if i in labels and labels[i] * f[i] <= w.doubt]
    outside = sum(r.cost for r in p.rows if r.target - r.y * f[r.i] >= eps / 2)
    tube = ends(ZERO if p.nu_svr and outside < p.mass / 2 else eps)  # f must bear the witness out
    rows, unit = {i: f[i] for i in best.ay}, p.margin(f, w.doubt, tube) if p.regression else ONE
    if p.one_class:  # the range of f, or the rounding of its terms; or about |b*| if f* is flat
        g, span = [best.v.scores[i] for i in rows], max(rows.values()) - min(rows.values())
        unit = max(span, p.mass * best.R**2 * LEVEL, max(g) * (min(g) >= max(g) * (1 - 8 * SLIP)))
    need(max([*wrong, 0 if alone else misfit]) <= tol * unit, "the outputs are f's", NotProven)
    text = "A nu-SVC optimum is scaled to a margin of 1, unless it is 0.\n" if p.nu_svc else ""
    text += "w was fitted to the scores. Nothing is proven at other points.\n" if alone else ""
    text += "On every training row of positive weight, "
    if proof["theorem"] == "backward":
        return text + best.backward(f, ay, eps, unit, tol)
    rho = number(witness.get("rho", 0), "rho", exact=True) if p.nu_svc else ONE
    f, own = (asked, None) if alone and "probed" not in witness else (rows, w)  # probes as rows
    return text + best.forward(f, own, misfit if alone and own else ZERO, rho, tol)


def prove(case: Any, proof: Any, tol: fmpq) -> str:  # one problem's bounds, and a pass's theorem
    witness, bounds = fields(proof.get("witness", {}), "witness"), proof["objective_bounds"]
    p, text = Problem(case, witness), "No more is proven, not even the verdict."
    if proof["verdict"] == "pass":
        text = prove_pass(p, case["solution"], proof, witness, tol)
    elif p.hard and bounds == ["Infinity", "Infinity"] and not p.K.lift:  # Σ λ·y·f = 0 for every f
        ay = p.feasible(witness, "overlap")
        points, total = {frozenset(p.K.X[i].items()) for i in ay if ay[i]}, sum(ay.values())
        zero = (len(points), total) == (1, 0) or {*p.K.functions([p.span(ay)])[0].plain} == {(0, 0)}
        need(points and zero and (total == 0 or p.mode == "none"), "the overlap", NotProven)
    elif bounds != ["-Infinity", "Infinity"]:
        Optimum(p, witness, bounds, [])
    low = decimal.Context(12, decimal.ROUND_FLOOR).create_decimal(float(bounds[0]))
    high = decimal.Context(12, decimal.ROUND_CEILING).create_decimal(float(bounds[1]))
    facts = "The problem has " + ", ".join(f"{key} = {value!a}" for key, value in p.facts.items())
    lift = f"\nEach K(x, x) is raised by a share of {shown(p.K.lift)} at most." if p.K.lift else ""
    return f"{facts}.{lift}\nThe optimal objective is between {low:g} and {high:g}.\n{text}"


def verify(document: Any) -> str:  # what a parsed file proves; raises NotProven or NoProof
    try:
        keys = "parts" if "parts" in fields(document, "a proof file") else "X y problem solution"
        case = fields(document, "a proof file", "format_version", "proof", *keys.split())
        proof = fields(case["proof"], "proof")
        need(case.get("format_version", 1) == proof["version"] == 1, "the version must be 1")
        need(0 < (tol := number(proof["tol"], "tol")) < 1, "tol must be between 0 and 1")
        title = f"{proof.get('name', 'Model')!a:.200}: {proof['verdict']} at tol {float(tol)}"
        passed = choice(proof, "verdict", "pass", "fail", "inconclusive") == "pass"
        if not (parts := case.get("parts")):
            with ctx.workprec(320):
                return f"{title}\n{prove(case, proof, tol)}"
        claims = {(part["proof"]["verdict"], part["proof"]["tol"]) for part in parts}
        need(not passed or claims == {("pass", proof["tol"])}, "every part passes", NotProven)
        return "\n\n".join([f"{title}, in {len(parts)} parts.", *map(verify, parts)])
    except NotProven as clause:
        raise NotProven(f"{title}.\nNot shown: {clause}") from None
    except (LookupError, TypeError, ValueError, ArithmeticError) as error:
        raise NoProof(f"a key is missing or a value is damaged ({error!a:.200})") from error


def main(argv: list[str]) -> int:
    try:
        need(len(argv) == 1, "usage: python verify.py PROOF")
        text = verify(case := json.loads(Path(argv[0]).read_bytes()))
        print("A pass" if case["proof"]["verdict"] == "pass" else "NO pass", f"is proven.\n{text}")
    except NotProven as clause:
        print(f"The proof does not hold.\n{clause}.")
        return 1
    except (NoProof, OSError, ValueError, RecursionError, MemoryError) as error:
        print(f"This is no proof that can be checked: {error}.", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
