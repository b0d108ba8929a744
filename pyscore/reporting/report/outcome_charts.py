"""Charts of what became of the questions."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from pyscore.reporting.report.chart import PERCENT, Chart, Part, axes, column, named_bars
from pyscore.reporting.report.content import OUTCOMES, Row, Site

TAG_BARS = 15

_KINDS = {"deleted": "deleted", "closed": "closed", "negative": "negative score"}
_COLOURS = {"low_quality": "$first", "closed": "$closed", "deleted": "$deleted"}
_PERIODS = {
    "day": 86_400_000,
    "week": 7 * 86_400_000,
    "month": "M1",
    "quarter": "M3",
    "year": "M12",
}
_DATES = {"quarter": "Q%q %Y", "month": "%b %Y", "year": "%Y"}
_RATE_PARTS = ("judged", "found", "rate", "low", "high")
_SNAPSHOT_MARKS = 24


def counts(site: Site) -> Chart:
    known = [name for name in _KINDS if site.totals[f"{name}_known"]]
    other = "none of these" if len(known) == len(_KINDS) else f"not {' or '.join(known)}"
    labels = _KINDS | {"other": other, "unknown": "not known yet"}
    rows = site.timeline
    bars = [
        {
            "type": "bar",
            "name": label,
            "x": column(rows, "starts_on"),
            "y": column(rows, name),
            "marker": {"color": f"${name}", "line": {"width": 0}}
            | ({"pattern": {"shape": "/", "size": 5}} if name == "unknown" else {}),
            **_in_period(site),
        }
        for name, label in labels.items()
        if any(column(rows, name))
    ]
    dotted = {"type": "line", "line": {"color": "$guide", "dash": "dot", "width": 1.2}}
    marks = [
        _upright(day, day) | dotted
        for day in column(site.snapshots[-_SNAPSHOT_MARKS:], "snapshot_date")
    ]
    layout = _over_time(site, "questions", {}) | {"barmode": "stack", "bargap": 0.12}
    shown = {name: labels[name].replace(" ", "_") for name in (*known, "other", "unknown")}
    numbers = [
        {"starts_on": row["starts_on"]} | {title: row[name] for name, title in shown.items()}
        for row in rows
    ]
    return Chart(bars, layout | {"shapes": [*_shades(rows), *marks]}, numbers)


def rates(site: Site) -> Chart | None:
    """None if no period has enough questions for a rate."""
    rows = site.timeline
    drawn = [name for name in OUTCOMES if any(row[f"{name}_rate"] is not None for row in rows)]
    if not drawn:
        return None
    lines = [trend for name in drawn for trend in _trends(site, name)]
    layout = _over_time(site, "share of questions", PERCENT) | {"shapes": _shades(rows)}
    return Chart(lines, layout, _rate_table(rows, ("starts_on", "is_of_survivors"), drawn))


def tags(site: Site) -> Chart:
    """The most used are drawn, and the numbers are of all."""
    rows = sorted(site.tags[:TAG_BARS], key=lambda row: -row["low_quality_rate"])
    bars = {
        "x": column(rows, "low_quality_rate"),
        "marker": {"color": "$other"},
        "error_x": _interval(rows, "low_quality") | {"color": "$ink", "thickness": 1, "width": 3},
        "customdata": column(rows, "low_quality_judged"),
        "hovertemplate": "%{x:.1%} of %{customdata:,}<extra></extra>",
    }
    numbers = _rate_table(site.tags, ("tag",), site.known_outcomes)
    return named_bars(column(rows, "tag"), bars, ("low quality", "tag"), PERCENT, numbers)


def _trends(site: Site, name: str) -> Iterator[Part]:
    """Survivors get a faint line of their own, since the step from it to the rest is no trend."""
    rows, words = site.timeline, name.replace("_", " ")
    width = 3 if name == "low_quality" else 1.5  # it often lies under `closed`
    is_first = True
    for of_survivors in (False, True):
        # `is_fit_for_deleted` has already left the survivors out.
        rates = [
            rate if (row["is_of_survivors"] and name != "deleted") == of_survivors else None
            for row, rate in zip(rows, column(rows, f"{name}_rate"), strict=True)
        ]
        if all(rate is None for rate in rates):
            continue
        yield {
            "name": words,
            "x": column(rows, "starts_on"),
            "y": rates,
            "mode": "lines+markers",
            "line": {
                "color": _COLOURS[name],
                "width": width,
                "dash": "dot" if of_survivors else "solid",
            },
            "marker": {"size": width + 3},
            "opacity": 0.5 if of_survivors else 1,
            "error_y": _interval(rows, name) | {"thickness": 0.6, "width": 0},
            "legendgroup": name,
            "showlegend": is_first,
            **_in_period(site),
        }
        is_first = False


def _shades(rows: Sequence[Row]) -> list[Part]:
    runs = [list(run) for is_old, run in groupby(rows, lambda r: r["is_of_survivors"]) if is_old]
    return [
        _upright(run[0]["starts_on"], run[-1]["ends_on"])
        | {"type": "rect", "layer": "below", "fillcolor": "$guide", "opacity": 0.18}
        | {"line": {"width": 0}, "name": "survivors only", "showlegend": run is runs[0]}
        for run in runs
    ]


def _rate_table(rows: Sequence[Row], keys: Sequence[str], outcomes: Sequence[str]) -> list[Row]:
    names = [*keys, "questions", *(f"{name}_{part}" for name in outcomes for part in _RATE_PARTS)]
    return [{name: row[name] for name in names} for row in rows]


def _interval(rows: Sequence[Row], name: str) -> Part:
    def gaps(upper: str, lower: str) -> list[float]:
        return [round((r[f"{name}_{upper}"] or 0) - (r[f"{name}_{lower}"] or 0), 4) for r in rows]

    return {"array": gaps("high", "rate"), "arrayminus": gaps("rate", "low")}


def _in_period(site: Site) -> Part:
    return {"xperiod": _PERIODS[site.period], "xperiod0": site.timeline[0]["starts_on"]}


def _over_time(site: Site, title: str, y: Part) -> Part:
    x = {"type": "date", "showgrid": False, "hoverformat": _DATES.get(site.period, "%e %b %Y")}
    x["ticklabelmode"] = "period"
    layout = axes(f"{site.period} of asking", x, title, y)
    return layout | {"hovermode": "x unified", "showlegend": True}


def _upright(start: object, end: object) -> Part:
    return {"x0": start, "x1": end, "y0": 0, "y1": 1, "yref": "paper"}
