"""Renders the page."""

import base64
import hashlib
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.resources import files

from jinja2 import PackageLoader

from pyscore import pages
from pyscore.learning.verdicts import USEFUL_AUC
from pyscore.reporting.report import model_charts, outcome_charts, outcomes, queues
from pyscore.reporting.report.content import Site

_SCRIPTS = ("charts.js", "queue.js", "page.js")


def render(sites: Sequence[Site]) -> str:
    """The whole page. Every value is escaped, and only the page's own scripts may run."""
    environment = pages.environment(PackageLoader(__package__, "assets"))
    environment.filters["daily"] = _daily
    environment.globals |= {
        "model_charts": model_charts,
        "outcome_charts": outcome_charts,
        "outcomes": outcomes,
        "queues": queues,
        "USEFUL_AUC": USEFUL_AUC,
        "styles": model_charts.styles_for(sites),
    }
    sources = [files("plotly") / "package_data" / "plotly.min.js"]
    sources += [files(__package__) / "assets" / name for name in _SCRIPTS]
    scripts = [source.read_text(encoding="utf-8") for source in sources]
    return environment.get_template("page.html").render(
        sites=sites,
        made_at=datetime.now(UTC),
        scripts=scripts,
        digests=[_digest(script) for script in scripts],
    )


def _daily(questions: float) -> str:
    """A number of questions a day."""
    if questions <= 0:
        return "none"
    if questions < 0.5:
        return f"1 in {1 / questions:,.0f} days"
    return f"{questions:,.{int(questions < 10)}f} a day"


def _digest(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
