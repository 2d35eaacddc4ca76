"""The mutants of a source file."""

import ast
import copy
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MODULE = "(module)"

_OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.GtE],
    ast.LtE: [ast.Lt, ast.Gt],
    ast.Gt: [ast.GtE, ast.LtE],
    ast.GtE: [ast.Gt, ast.Lt],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
_PAIRS = {"min": "max", "minimum": "maximum", "argmin": "argmax", "low": "high", "any": "all"}
_OPPOSITE = _PAIRS | {second: first for first, second in _PAIRS.items()}
_VERDICTS = {"pass": ["inconclusive"], "fail": ["inconclusive"], "inconclusive": ["pass", "fail"]}
_SPARED_NODES = ast.JoinedStr | ast.Raise | ast.Assert
_SPARED_FIELDS = {"annotation", "returns", "decorator_list", "bases"}


@dataclass(frozen=True, eq=False)
class Mutant:
    path: Path
    function: str
    text: str  # "before → after", unique within the function
    line: int
    lines: range  # a test has to reach one of these
    version: int  # changes with the function's code
    source: str
    route: tuple  # the fields and indices that lead from the module to the node
    replacement: ast.AST

    @property
    def key(self) -> str:
        return f"{self.path}|{self.function}|{self.version}|{self.text}"

    def tree(self) -> ast.Module:
        return ast.fix_missing_locations(
            _with(ast.parse(self.source), self.route, self.replacement)
        )


def mutants_of(path: Path) -> list[Mutant]:
    source, seen, found = path.read_text(), Counter(), []
    versions = {}
    for nodes, steps in _walk([ast.parse(source)], []):
        for replacement in _replacements(nodes[-1]):
            function, scope = _scope(nodes)
            if scope not in versions:
                versions[scope] = zlib.crc32(ast.dump(scope).encode())
            text = _describe(nodes, steps, replacement)
            seen[function, text] += 1
            if seen[function, text] > 1:
                text += f" ({seen[function, text]})"
            node = nodes[-1]
            lines = range(node.lineno, node.end_lineno + 1)
            place = node.lineno, lines, versions[scope], source, sum(steps, ())
            found.append(Mutant(path, function, text, *place, replacement))
    return found


def _walk(nodes: list, steps: list) -> Iterator[tuple[list, list]]:
    """Each node, as the last of its ancestors, with the steps between them."""
    yield nodes, steps
    for field, value in ast.iter_fields(nodes[-1]):
        many = isinstance(value, list)
        for index, child in enumerate(value if many else [value]):
            spared = field in _SPARED_FIELDS or isinstance(child, _SPARED_NODES)
            if isinstance(child, ast.AST) and not spared:
                yield from _walk([*nodes, child], [*steps, (field, index) if many else (field,)])


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.BinOp | ast.BoolOp | ast.AugAssign):
        for operator in _OPERATORS.get(type(node.op), []):
            yield _with(node, ("op",), operator())
    match node:
        case ast.BinOp(left, ast.Add(), right):
            yield from (left, right)
        case ast.BinOp(left, ast.Sub()):
            yield left
        case ast.AugAssign():
            yield ast.Pass()
        case ast.UnaryOp(ast.Not() | ast.Invert() | ast.USub(), operand):
            yield operand
        case ast.Call(ast.Name("abs") | ast.Attribute(attr="abs"), [operand], []):
            yield operand
        case ast.Compare(ops=operators):
            for index, old in enumerate(operators):
                yield from (_with(node, ("ops", index), new()) for new in _OPERATORS[type(old)])
        case ast.Call(ast.Name(name)) if name in _OPPOSITE:
            yield _with(node, ("func", "id"), _OPPOSITE[name])
        case ast.Attribute(attr=name, ctx=ast.Load()) if name in _OPPOSITE:
            yield _with(node, ("attr",), _OPPOSITE[name])
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value)):
            yield ast.Constant(value // 2 if value else 1)
        case ast.Constant(float(value)):
            yield ast.Constant(value / 2 if value else 1.0)
        case ast.Constant(str(value)):
            yield from map(ast.Constant, _VERDICTS.get(value, []))
        case ast.If():
            yield _with(node, ("test",), ast.Constant(False))
        case ast.IfExp(_, body, orelse):
            yield from (body, orelse)


def _with(node, route: tuple, new):
    """A copy of the node, with something new at the end of the route."""
    if not route:
        return new
    step, changed = route[0], copy.copy(node)
    if isinstance(step, int):
        changed[step] = _with(node[step], route[1:], new)
    else:
        setattr(changed, step, _with(getattr(node, step), route[1:], new))
    return changed


def _scope(nodes: list) -> tuple[str, ast.AST]:
    """The name and node of the outermost function, or else of the statement's class or module."""
    names = []
    for node in nodes[1:]:
        if isinstance(node, ast.ClassDef | ast.FunctionDef):
            names.append(node.name)
        if not isinstance(node, ast.ClassDef):
            break
    return ".".join(names) or MODULE, node


def _describe(nodes: list, steps: list, replacement: ast.AST) -> str:
    """A constant says little alone, so it is shown in what holds it."""
    depth = len(nodes) - 1
    if isinstance(nodes[-1], ast.Constant):
        depth -= 1
        while isinstance(nodes[depth], ast.UnaryOp | ast.Slice):
            depth -= 1
    before = nodes[depth]
    after = _with(before, sum(steps[depth:], ()), replacement)
    return " → ".join(
        ast.unparse(ast.fix_missing_locations(node)).splitlines()[0] for node in (before, after)
    )
