"""A chart, as Plotly's JSON and as a table. charts.js adds the theme and resolves `$colours`."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from pyscore.formatting import tables
from pyscore.formatting.terminal import inert
from pyscore.reporting.report.content import Row

Part = dict[str, Any]

PERCENT: Part = {"tickformat": ".1~%", "hoverformat": ".1%", "rangemode": "tozero"}


@dataclass
class Chart:
    traces: list[Part]
    layout: Part
    numbers: Sequence[Row]
    height: int = 300

    @property
    def figure(self) -> Part:
        return {"data": self.traces, "layout": self.layout}

    @property
    def csv_address(self) -> str:
        """The byte order mark tells a spreadsheet that the file is UTF-8."""
        rows = [{name: _rounded(value) for name, value in row.items()} for row in self.numbers]
        text = tables.render(rows, "csv", digits=None) if rows else ""
        return f"data:text/csv;base64,{base64.b64encode(text.encode('utf-8-sig')).decode()}"


def axes(x_title: str, x: Part, y_title: str, y: Part) -> Part:
    return {"xaxis": {"title": {"text": x_title}, **x}, "yaxis": {"title": {"text": y_title}, **y}}


def column(rows: Sequence[Row], name: str) -> list[Any]:
    return [_rounded(row[name]) for row in rows]


def label(text: str) -> str:
    """Plotly reads tags such as <a> in any label."""
    return escape(inert(text), quote=False)


def line(name: str, rows: Sequence[Row], x: str, y: str, **style: Any) -> Part:
    return {
        "name": label(name),
        "x": column(rows, x),
        "y": column(rows, y),
        "mode": "lines" if len(rows) > 12 else "lines+markers",
        "line": style,
    }


def named_bars(
    names: Sequence[str], bars: Part, titles: tuple[str, str], x: Part, numbers: Sequence[Row]
) -> Chart:
    """Level bars, placed by number so that no name is read as a date or merged with another."""
    places = list(range(len(names)))
    y = {
        "tickvals": places,
        "ticktext": [label(name if len(name) <= 28 else f"{name[:27]}…") for name in names],
        "range": [len(names) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
    }
    layout = axes(titles[0], x, titles[1], y) | {"showlegend": False, "bargap": 0.3}
    trace = {"type": "bar", "orientation": "h", "y": places, **bars}
    return Chart([trace], layout, numbers, max(70 + 21 * len(names), 140))


def _rounded(value: Any) -> Any:
    return round(value, 5) if isinstance(value, float) else value
