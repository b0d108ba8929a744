"""Renders the page."""

import base64
import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from pyscore.formatting.terminal import inert
from pyscore.reporting.report import charts
from pyscore.reporting.report.content import Site


def _number(value: float | None, layout: str) -> str:
    return "\N{EN DASH}" if value is None else format(value, layout)


def _digest(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def render(sites: Sequence[Site]) -> str:
    """The whole page. Every value is escaped, and only the page's own two scripts may run."""
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"default": str, "separators": (",", ":")}
    environment.filters |= {
        "count": lambda value: _number(value, ",.0f"),
        "share": lambda value: _number(value, ".1%"),
        "figure": lambda value: _number(value, ".3f"),
        "words": lambda name: name.replace("_", " "),
        "inert": inert,
    }
    assets = files(__package__) / "assets"
    sources = (files("plotly") / "package_data" / "plotly.min.js", assets / "report.js")
    scripts = [source.read_text(encoding="utf-8") for source in sources]
    return environment.get_template("page.html").render(
        sites=sites,
        charts=charts,
        made_at=datetime.now(UTC),
        style=(assets / "report.css").read_text(encoding="utf-8"),
        scripts=scripts,
        digests=[_digest(script) for script in scripts],
    )
