"""The sites that the weights are fitted on, and their rows."""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from pyscore import Workspace
from pyscore.tasks import TASKS, embeddings
from pyscore.tasks.targets import Target
from pyscore.tasks.triage import TARGET
from pyscore.warehouse import frames

# The Kaggle sample is half closed by construction, and the others have no text.
LEFT_OUT = ("kaggle-2012", "stacklite", "datascience")
# Parts of one site, which a whole dump of it would hold together.
SAME_SITE = dict.fromkeys(
    ("api-java-2025", "bigquery", "data-explorer", "stackoverflow-2016"), "stackoverflow"
)


@dataclass(frozen=True)
class Site:
    name: str
    columns: tuple[str, ...]
    questions: pd.DataFrame  # with embeddings; a label may be NA
    moments: pd.DataFrame

    @property
    def source(self) -> str:
        return SAME_SITE.get(self.name, self.name)

    @property
    def labels(self) -> np.ndarray:
        return self.questions["label"].to_numpy(float, na_value=np.nan)


def add_options(parser: argparse.ArgumentParser) -> None:
    """The arguments of `build`."""
    parser.add_argument(
        "--data", type=Path, default=Path("../shared/data"), help="holds dumps/ and exports/"
    )
    parser.add_argument(
        "--folder",
        type=Path,
        default=Path(tempfile.gettempdir(), "pyscore-real-sites"),
        help="where the workspace is kept between runs",
    )


def build(data: Path, folder: Path) -> Workspace:
    workspace = Workspace(folder)
    for part in (data, data / "more"):
        workspace.register(part / "dumps", *sorted((part / "exports").iterdir()))
    workspace.build()
    return workspace


def read(workspace: Workspace) -> list[Site]:
    sites = []
    with workspace.connect() as connection:
        columns = tuple(n for names in frames.feature_groups(connection).values() for n in names)
        for name in sorted(set(workspace.labels()["site"]) - set(LEFT_OUT)):
            rows = TASKS["triage"].labelled(connection, name, Target(TARGET), 10**9)
            is_moment = rows["now_age_days"].notna()
            questions = embeddings.attach(rows[~is_moment].reset_index(drop=True), workspace.path)
            moments = rows[is_moment].filter(regex="^(now_|question_id$|label$)")
            sites.append(Site(name, columns, questions, moments.reset_index(drop=True)))
    return sites
