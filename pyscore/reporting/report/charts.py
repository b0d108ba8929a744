"""The report's charts, as Plotly's JSON. report.js adds the theme and resolves the colours."""

from collections.abc import Sequence
from html import escape
from typing import Any

from pyscore.reporting.report.content import Row, Site, Study

Chart = dict[str, Any]

_SHARE: Chart = {"tickformat": ".0%", "hoverformat": ".1%", "range": [0, 1.02]}
_GUIDE: Chart = {"mode": "lines", "hoverinfo": "skip", "line": {"color": "$guide", "dash": "dot"}}
_OUTCOMES = {
    "deleted": "deleted",
    "closed": "closed",
    "negative": "negative score",
    "other": "none of these",
}
_PERIODS = {"day": 86_400_000, "week": 7 * 86_400_000, "month": "M1", "quarter": "M3"}
_SNAPSHOT_MARKS = 24


def _column(rows: Sequence[Row], name: str) -> list[Any]:
    return [round(row[name], 5) if isinstance(row[name], float) else row[name] for row in rows]


def _chart(data: list[Chart], x: Chart, y: Chart, **layout: Any) -> Chart:
    return {"data": data, "layout": {"xaxis": x, "yaxis": y, **layout}}


def _titled(title: str, axis: Chart) -> Chart:
    return {"title": {"text": title}, **axis}


def _line(name: str, rows: Sequence[Row], x: str, y: str, colour: str, width: float = 2) -> Chart:
    # Plotly reads tags such as <a> in any label.
    return {
        "name": escape(name, quote=False),
        "x": _column(rows, x),
        "y": _column(rows, y),
        "mode": "lines" if len(rows) > 12 else "lines+markers",
        "line": {"color": f"${colour}", "width": width},
    }


def _mark(x: Any) -> Chart:
    return {"x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "paper", "type": "line"} | {
        "line": {"color": "$guide", "dash": "dot", "width": 1.2}
    }


def outcomes(site: Site) -> Chart:
    bars = [
        {
            "type": "bar",
            "name": label,
            "x": _column(site.timeline, "starts_on"),
            "y": _column(site.timeline, name),
            "xperiod": _PERIODS[site.period],
            "xperiod0": site.timeline[0]["starts_on"],
            "marker": {"color": f"${name}", "line": {"width": 0}},
        }
        for name, label in _OUTCOMES.items()
        if any(_column(site.timeline, name))
    ]
    marks = [_mark(row["snapshot_date"]) for row in site.snapshots[-_SNAPSHOT_MARKS:]]
    layout = {"barmode": "stack", "bargap": 0.12, "shapes": marks, "hovermode": "x unified"}
    return _chart(bars, {"type": "date", "showgrid": False}, {}, **layout)


def rates(site: Site) -> Chart:
    colours = {"low_quality": "first", "closed": "closed", "deleted": "deleted"}
    lines = [
        _line(name.replace("_", " "), site.timeline, "starts_on", f"{name}_share", colour)
        for name, colour in colours.items()
        if site.totals[f"{name}_known"]
    ]
    y = {"tickformat": ".0%", "hoverformat": ".1%", "rangemode": "tozero"}
    return _chart(lines, {"type": "date", "showgrid": False}, y, hovermode="x unified")


def _by_model(curves: dict[str, list[Row]], x: str, y: str) -> list[Chart]:
    """The leading model is the boldest line, and lies on top."""
    colours = ("first", "second", "third", "fourth", "fifth")
    return [
        _line(model, rows, x, y, colour, 2.6 if colour == "first" else 1.5)
        | {"zorder": int(colour == "first")}
        for (model, rows), colour in zip(curves.items(), colours, strict=False)
    ]


def precision_recall(study: Study) -> Chart:
    base_rate = study.results[0]["base_rate"]
    chance = {"name": "chance", "x": [0, 1], "y": [base_rate] * 2, **_GUIDE}
    lines = _by_model(study.precisions, "recall", "precision")
    return _chart([*lines, chance], _titled("recall", _SHARE), _titled("precision", _SHARE))


def roc(study: Study) -> Chart:
    chance = {"name": "chance", "x": [0, 1], "y": [0, 1], **_GUIDE}
    lines = _by_model(study.rocs, "false_positive_rate", "recall")
    return _chart(
        [*lines, chance], _titled("false positive rate", _SHARE), _titled("recall", _SHARE)
    )


def calibration(study: Study) -> Chart:
    lines = _by_model(study.calibrations, "mean_score", "observed_rate")
    top = 1.06 * max((value for line in lines for value in line["x"] + line["y"]), default=1)
    axis = _SHARE | {"range": [0, top]}
    perfect = {"name": "perfect", "x": [0, top], "y": [0, top], **_GUIDE}
    return _chart([*lines, perfect], _titled("predicted", axis), _titled("observed", axis))


def budgets(study: Study) -> Chart:
    lines = [
        _line("recall", study.costs, "budget_percent", "recall", "first"),
        _line("precision", study.costs, "budget_percent", "precision", "third"),
    ]
    x = _titled("questions reviewed", {"ticksuffix": "%", "rangemode": "tozero"})
    return _chart(lines, x, _SHARE, hovermode="x unified")


def weights(rows: Sequence[Row]) -> Chart:
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": _column(rows, "weight"),
        "y": list(range(len(rows))),
        "marker": {"color": [_weight_colour(row) for row in rows]},
        "hovertemplate": "%{x:.3f}<extra></extra>",
    }
    names = [str(row["name"]) for row in rows]
    names = [name.replace("_", " ") for name in names] if rows[0]["kind"] == "feature" else names
    y = {
        "tickvals": bars["y"],
        "ticktext": [escape(name[:34], quote=False) for name in names],
        "autorange": "reversed",
        "showgrid": False,
        "zeroline": False,
    }
    return _chart([bars], {}, y, showlegend=False, bargap=0.3)


def _weight_colour(row: Row) -> str:
    if row["kind"] == "feature":
        return "$first"
    return "$deleted" if row["weight"] > 0 else "$third"
