"""Charts of how well the models do, and of what they go by."""

from collections.abc import Sequence
from itertools import cycle, product

from pyscore.reporting.report.chart import PERCENT, Chart, Part, axes, column, line, named_bars
from pyscore.reporting.report.content import Row, Site, Study

Styles = dict[str, Part]  # of lines, by model

_SHARE: Part = PERCENT | {"range": [0, 1.02]}
_GUIDE: Part = {"mode": "lines", "hoverinfo": "skip", "line": {"color": "$guide", "dash": "dot"}}
_COLOURS = {
    "stacked": "$first",
    "delpredictor": "$second",
    "correa-sureka": "$third",
    "semantic": "$fourth",
    "outlook": "$fourth",
    "outlook-rules": "$second",
}
_SPARE = tuple(product(("solid", "dash", "dashdot"), ("$deleted", "$ink", "$fifth", "$negative")))


def styles_for(sites: Sequence[Site]) -> Styles:
    """One for each model, whatever its site and its rank there."""
    drawn = {name for site in sites for study in site.studies.values() for name in study.rocs}
    others = zip(sorted(drawn - {*_COLOURS}), cycle(_SPARE))
    own = {name: {"color": colour} for name, colour in _COLOURS.items()}
    return own | {name: {"color": colour, "dash": dash} for name, (dash, colour) in others}


def precision_recall(study: Study, styles: Styles) -> Chart:
    chance = {"name": "chance", "x": [0, 1], "y": [study.results[0]["base_rate"]] * 2}
    layout = axes("recall", _SHARE, "precision", _SHARE)
    return _by_model(study.precisions, "recall", "precision", styles, chance, layout)


def roc(study: Study, styles: Styles) -> Chart:
    chance = {"name": "chance", "x": [0, 1], "y": [0, 1]}
    layout = axes("false positive rate", _SHARE, "recall", _SHARE)
    return _by_model(study.rocs, "false_positive_rate", "recall", styles, chance, layout)


def calibration(study: Study, styles: Styles) -> Chart:
    points = [row for rows in study.calibrations.values() for row in rows]
    top = 1.06 * max((value for row in points for value in row.values()), default=1)
    axis = _SHARE | {"range": [0, top]}
    perfect = {"name": "perfect", "x": [0, top], "y": [0, top]}
    layout = axes("predicted risk", axis, "observed rate", axis)
    return _by_model(study.calibrations, "mean_score", "observed_rate", styles, perfect, layout)


def budgets(study: Study) -> Chart:
    lines = [
        line("recall", study.costs, "budget_percent", "recall", color="$ink"),
        line("precision", study.costs, "budget_percent", "precision", color="$fifth", dash="dash"),
    ]
    x = {"ticksuffix": "%", "rangemode": "tozero"}
    layout = axes("share of questions reviewed", x, "recall and precision", _SHARE)
    return Chart(lines, layout | {"hovermode": "x unified"}, study.costs)


def weights(rows: Sequence[Row]) -> Chart:
    """Of one kind."""
    kind, names = rows[0]["kind"], [str(row["name"]) for row in rows]
    colours = ["$deleted" if row["weight"] > 0 else "$third" for row in rows]
    bars = {
        "x": column(rows, "weight"),
        "marker": {"color": "$first" if kind == "feature" else colours},
        "hovertemplate": "%{x:.3f}<extra></extra>",
    }
    names = [name.replace("_", " ") for name in names] if kind == "feature" else names
    return named_bars(names, bars, ("weight", kind), {}, rows)


def _by_model(
    curves: dict[str, list[Row]], x: str, y: str, styles: Styles, guide: Part, layout: Part
) -> Chart:
    """The leading model is the boldest line, and lies on top."""
    lines = [
        line(model, rows, x, y, **styles[model], width=1.5 if place else 2.6)
        | {"zorder": int(not place)}
        for place, (model, rows) in enumerate(curves.items())
    ]
    numbers = [{"model": model} | row for model, rows in curves.items() for row in rows]
    return Chart([*lines, guide | _GUIDE], layout, numbers)
