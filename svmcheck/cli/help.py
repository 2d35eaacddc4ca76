"""A command's --help: its arguments, then its flags in groups, as plain text.

Typer's own adds a type and a default in brackets to each flag, in a form that changes from release
to release. Here a flag has its metavar, and its sentence states its choices and its default.
"""

from typing import Any

from typer.core import TyperCommand

_GROUPS = {
    "The problem": """-C --kind --nu --epsilon --multiclass --kernel --kernels --gamma --degree
        --coef0 --loss --intercept --intercept-scaling --class-weight --sample-weight --hard-margin
        --weights --assume-psd""",
    "Reading the files": "--label --text --header --index --encoding --scale-file --allow-pickle",
    "Running": """--command --entry --tol --test --loo --profile --baseline --known --case --seed
        --timeout --jobs""",
    "Saving": "--repair-model --repair --proof --save-case --cases --out --html",
    "Printing": "--verbose --json --help",
}

_FLAG_COLUMNS = 22
"""The same in every group. It leaves 52 of 80 for the sentence."""


class Command(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(_usage(argument) for argument in self._shown(ctx, "argument")), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        options = {option.opts[0]: option for option in self._shown(ctx, "option")}
        groups = {"Arguments": self._shown(ctx, "argument")}
        for title, flags in _GROUPS.items():
            groups[title] = [options.pop(flag) for flag in flags.split() if flag in options]
        groups["Other options"] = list(options.values())
        for title, members in groups.items():
            if rows := [(_term(each).ljust(_FLAG_COLUMNS), each.help) for each in members]:
                with formatter.section(title):
                    formatter.write_dl(rows, col_max=_FLAG_COLUMNS)

    def _shown(self, ctx: Any, kind: str) -> list[Any]:
        parameters: list[Any] = self.get_params(ctx)
        return [each for each in parameters if each.param_type_name == kind and not each.hidden]


def _usage(argument: Any) -> str:
    return _term(argument) if argument.required else f"[{_term(argument)}]"


def _term(parameter: Any) -> str:
    if parameter.param_type_name == "argument":
        return str(parameter.metavar or parameter.name.upper())
    names = ", ".join([*sorted(parameter.opts, key=len), *parameter.secondary_opts])
    return names if parameter.is_flag else f"{names} {parameter.metavar}"
