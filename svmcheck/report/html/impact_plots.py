"""The picture of what the optimum would change."""

import numpy as np
from matplotlib.ticker import FuncFormatter, MaxNLocator

from svmcheck.records.impact import Impact
from svmcheck.report.html.canvas import COLOURS, Key, Plot, bounded, drawing
from svmcheck.report.html.page import shortened
from svmcheck.wording import count

_LABEL_LENGTH = 14
_FEW_CHANGES = 5
_FRAME, _LINE = 0.8, 0.22  # inches: for the axis, and for each class


def impact_plot(impact: Impact) -> Plot | None:
    """None where the sentence says it all, as when two classes only trade rows."""
    if impact.picture.own:
        return _against_each_other(impact) if impact.changed else None
    telling = impact.metric is not None or len(impact.picture.classes) > 2
    return (
        _by_class(impact)
        if telling and impact.picture.classes and impact.changed >= _FEW_CHANGES
        else None
    )


def _by_class(impact: Impact) -> Plot:
    labelled, classes = impact.metric is not None, impact.picture.classes
    lost, gained = (
        ("become wrong", "become right") if labelled else ("leave the class", "join the class")
    )
    colours = ("fail", "pass") if labelled else ("negative", "positive")
    counts = np.array([(-change.lost, change.gained) for change in classes]).T
    with drawing("rows", "true class" if labelled else "predicted class") as canvas:
        axes, places = canvas.axes, np.arange(len(classes))
        axes.figure.set_figheight(_FRAME + _LINE * max(len(classes), 4))  # type: ignore[union-attr]
        for lengths, colour, name in zip(counts, colours, (lost, gained), strict=True):
            bars = axes.barh(places, lengths, 0.6, color=COLOURS[colour], alpha=0.8)
            axes.bar_label(bars, [f"{abs(k):,}" if k else "" for k in lengths], padding=2)
            if lengths.any():
                canvas.legend(Key("square", colour, f"rows that {name}"))
        reach = 1.25 * max(np.abs(counts).max(), 1)
        axes.set(xlim=(-reach, reach), ylim=(len(classes) - 0.4, -0.6))
        axes.set_yticks(places, [shortened(change.label, _LABEL_LENGTH) for change in classes])
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda k, _: f"{abs(k):,.0f}"))
        canvas.rule(x=0, key=Key("line", "ink"))
        return canvas.plot(
            f"For each class, the rows that {lost}, {-counts[0].sum():,} in all, and those that "
            f"{gained}, {counts[1].sum():,}."
        )


def _against_each_other(impact: Impact) -> Plot:
    own, optimal = bounded(impact.picture.own), bounded(impact.picture.optimal)
    with drawing("prediction of this model", "prediction of the optimum", rows=len(own)) as canvas:
        canvas.marks(own, optimal, Key("circle", "positive", "rows"), markersize=4.5)
        ends = np.fmin.reduce(optimal), np.fmax.reduce(optimal)
        canvas.line(ends, ends, Key("dashed", "second", "no change"))
        return canvas.plot(f"{count(len(own), 'row')}, by their two predictions.")
