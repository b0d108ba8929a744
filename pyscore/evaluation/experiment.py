"""What an evaluation was asked to do, and the rows that this gives on each site."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pyscore.errors import PyscoreError
from pyscore.learning.catalog import Setting
from pyscore.learning.evaluation import caveats
from pyscore.learning.evaluation.protocols import folds_of
from pyscore.learning.evaluation.splits import Splits
from pyscore.learning.evaluation.study import Study
from pyscore.learning.evaluation.trials import Row
from pyscore.learning.labels import with_usable_dates
from pyscore.registry import saved_models
from pyscore.tasks import Task, targets
from pyscore.tasks.edits import warn_if_edited
from pyscore.tasks.embeddings import complete
from pyscore.tasks.material import Material
from pyscore.tasks.subsets import Subset
from pyscore.tasks.targets import Target
from pyscore.warehouse.building.models import digest
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.folder import Folder
from pyscore.warehouse.results import UNNAMED
from pyscore.warehouse.sites import chosen_sites

Names = str | Sequence[str] | None

_NAME = re.compile(r"\w[\w .+=,@-]{0,99}")


@dataclass(frozen=True)
class Experiment:
    study: Study = field(default_factory=Study)
    target: targets.Given = None
    site: Names = None
    subset: Subset = field(default_factory=Subset)
    train_site: Names = None
    allow_leak: bool = False
    name: str | None = None
    is_routine: bool = False  # part of `pyscore run`, whose sample is not the user's choice

    def __post_init__(self) -> None:
        if self.name is not None and (
            not _NAME.fullmatch(self.name) or self.name.startswith(UNNAMED)
        ):
            raise PyscoreError(
                f"{self.name!r:.40} cannot name a run. Use up to 100 letters, digits, spaces and "
                f"signs of _.+=,@- that do not begin with {UNNAMED!r}."
            )
        if self.train_site and self.study.protocol != "rolling":
            raise PyscoreError("--train-site belongs to the rolling protocol. Drop --protocol.")

    @property
    def train_sites(self) -> list[str]:
        given = self.train_site
        return sorted({given} if isinstance(given, str) else set(given or ()))

    @property
    def run(self) -> str:
        """Without a name, each choice of rows, features and seeds is a run of its own."""
        if self.name or self.is_routine:
            return self.name or UNNAMED
        subset = self.subset
        choices: list[object] = [subset.where, subset.without, self.train_sites, self.study.choices]
        choices.append(targets.own_labels_as_text(self.target))
        return f"{UNNAMED}-{digest(choices)[:6]}" if any(choices) else UNNAMED


@dataclass(frozen=True)
class Dataset:
    site: str
    target: Target
    setting: Setting
    splits: Splits
    counts: Row


class Datasets:
    """An experiment, checked against the warehouse."""

    def __init__(self, folder: Folder, connection: Connection, experiment: Experiment) -> None:
        self.folder, self.experiment = folder, experiment
        self.sites = chosen_sites(connection, experiment.site)
        self.train_sites = experiment.train_sites and chosen_sites(
            connection, experiment.train_sites
        )
        if not experiment.site:
            self.sites = [site for site in self.sites if site not in self.train_sites]
        if not self.sites:
            raise PyscoreError(
                "Every loaded site is a --train-site, so none is left to test on. Name the site "
                "to test with --site, or add another site."
            )
        warn_if_edited(folder, connection)
        self.target = targets.resolve(connection, experiment.target, self.sites)
        self.material = Material.check(
            connection, experiment.subset, allow_leak=experiment.allow_leak
        )
        for warning in caveats.of_leaks(self.material.leaks):
            folder.say(warning)
        if experiment.study.is_shuffled:
            folder.say(caveats.SHUFFLED)

    @property
    def remedy(self) -> str:
        """For too few labelled questions."""
        return self.material.remedy(self.target)

    def of(self, connection: Connection, site: str, task: Task, *models: str) -> Dataset | None:
        """None, with a message, if the site has no labelled row. `models` may need embeddings."""
        say, study = self.folder.say, self.experiment.study
        target, reason = task.choose_target(connection, site, self.target)
        if self.target is None and task.is_at_asking:
            for saved in saved_models.read(connection):
                if saved.site == site and saved.is_current and saved.is_default_target:
                    target, reason = Target(saved.target), "that of the saved model"
        if target is None or (labelled := self._labelled(connection, site, task, target)).empty:
            matching = " matches --where and" if self.experiment.subset.where else ""
            reason = f"no question{matching} is labelled for {target}" if target else reason
            say(f"{site} is left out: {reason.rstrip('.')}.")
            return None
        rows, counts = study.select(labelled)
        say(
            f"{site}: the target is {target} ({reason.rstrip('.')}), on {len(rows):,} questions, "
            f"{counts['positives']:,} positive."
        )
        if study.name == "rolling" and (undated := counts["undated_positives"]):
            say(f"{site}: {undated:,} outcomes have no usable date, so they count as final.")
        others = [
            study.control(with_usable_dates(self._labelled(connection, other, task, target)))
            for other in self.train_sites
            if other != site
        ]
        more = task.training_only(connection, site, self.material.condition)
        trains_on_own = site in (self.train_sites or [site])
        splits = Splits(
            complete(self.folder, rows, *models),
            folds_of(study.protocol, rows["asked_at"]),
            study.control(more) if trains_on_own and more is not None else None,
            [complete(self.folder, part, *models) for part in others],
            trains_on_own,
        )
        if splits.borrows_from_later:
            say(
                f"{site}: too few questions of {', '.join(self.train_sites)} are older than the "
                "test questions. So every fold trains on all of them, even the newer ones."
            )
        counts["trains_on_later_rows"] = splits.borrows_from_later
        setting = self.material.setting(connection, site, target, study.seed)
        return Dataset(site, target, setting, splits, counts)

    def _labelled(self, connection: Connection, site: str, task: Task, target: Target) -> Any:
        study = self.experiment.study
        # The paper's windows span a site's whole life.
        read = task.of_all_years if study.protocol == "paper" else task.labelled
        rows = read(connection, site, target, study.limit, self.material.condition)
        if len(rows) == study.limit:
            self.folder.say(f"{site}: taking {len(rows):,} rows; --max-rows sets the number.")
        return rows
