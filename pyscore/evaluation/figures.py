"""An evaluation's curves as PDF and SVG."""

import textwrap
from collections.abc import Iterator
from io import BytesIO
from urllib.parse import quote

import matplotlib
import pandas as pd
from matplotlib.figure import Figure

from pyscore.learning.evaluation import KEYS, caveats, curves
from pyscore.learning.evaluation.summary import Evaluation
from pyscore.learning.evaluation.tables import header_of

MOST_MODELS = 6

# By file name: the curve, its axes' titles, and the measure that stands beside a model's name.
_CHARTS = {
    "roc": (curves.roc, "False positive rate", "Recall", "roc_auc"),
    "precision-recall": (curves.precision_recall, "Recall", "Precision", "pr_auc"),
    "calibration": (curves.calibration, "Predicted", "Observed", "calibration_error"),
}
# They differ in print too.
_DASHES = ("-", "--", "-.", (0, (1, 1)), (0, (5, 1)), (0, (3, 1, 1, 1, 1, 1)))
# Names are users' text, and publishers ask for TrueType fonts.
_STYLE = {"text.parse_math": False, "pdf.fonttype": 42, "svg.fonttype": "none", "font.size": 8}


def files(evaluation: Evaluation) -> Iterator[tuple[str, bytes]]:
    """Each file's name and content."""
    for _, predictions in evaluation.predictions.groupby(KEYS):
        results = evaluation.results.merge(predictions[KEYS][:1])
        first = results.iloc[0]
        stem = quote(
            f"{first['site']}-{first['target']}" + "-outlook" * int(first["is_outlook"]), ""
        )
        for name in _CHARTS:
            with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
                figure = _draw(name, predictions, results)
                if notes := " ".join(caveats.of_runs(evaluation.runs)):
                    figure.supxlabel(textwrap.fill(notes, 64), fontsize=6)
                for suffix in ("pdf", "svg"):
                    figure.savefig(content := BytesIO(), format=suffix)
                    yield f"{stem}-{name}.{suffix}", content.getvalue()


def _draw(name: str, predictions: pd.DataFrame, results: pd.DataFrame) -> Figure:
    curve, x, y, measure = _CHARTS[name]
    figure = Figure(figsize=(3.4, 3.2), layout="constrained")
    axes, first = figure.subplots(), results.iloc[0]
    shown = results[~results["model"].str.endswith("flag-all")][:MOST_MODELS]
    for dashes, result in zip(_DASHES, shown.to_dict("records"), strict=False):
        points = curve(predictions[predictions["model"] == result["model"]]).to_numpy(float).T
        label = f" {result['model']} ({result[measure]:.3f})"
        axes.plot(*points, linestyle=dashes, marker="." * (name == "calibration"), label=label)
    guide = [first["base_rate"]] * 2 if measure == "pr_auc" else [0, 1]
    guide_name = "perfect" if name == "calibration" else "chance"
    axes.plot([0, 1], guide, color="grey", linewidth=0.6, label=f" {guide_name}")
    title = f"{first['site']}, {first['target'].replace('_', ' ')}"
    axes.set(xlabel=x, ylabel=y, xlim=(0, 1), ylim=(0, 1.01), title=title)
    axes.legend(frameon=False, title=header_of(measure))
    return figure
