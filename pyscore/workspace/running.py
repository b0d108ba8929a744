"""The main job from end to end, and the workspace's state."""

import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyscore.errors import TooFewPositives
from pyscore.workspace.base import WorkspaceBase
from pyscore.evaluation.evaluate import Evaluating
from pyscore.workspace.loading import Day, Loading
from pyscore.workspace.reviewing import Reviewing
from pyscore.workspace.training import Training

if TYPE_CHECKING:
    from pyscore.reporting.status import Status
    from pyscore.warehouse.connection import Connection

RISKIEST = 5
# The baselines' forests would otherwise take most of a run's time.
EVALUATED_ROWS = 10_000


class Running(Reviewing, Evaluating, Training, Loading):
    def run(
        self,
        *paths: str | Path,
        site: str | None = None,
        date: Day | None = None,
        whole: bool | None = None,
        replace: bool = False,
        model: str | None = None,
        target: str | None = None,
    ) -> "Status":
        """Add `paths`, build, train, predict, evaluate, write the report, and give a summary.

        With too few positives to learn from, the tables and the report are still made.
        """
        from pyscore.learning.catalog import BASELINES, recipe_of
        from pyscore.loading.build import build
        from pyscore.loading.changes import find
        from pyscore.warehouse.archive.plan import Request

        if model is not None:
            recipe_of(model)  # A mistyped name is refused before the long part.
        with self._changing():
            build(self._folder, request=Request(find(paths, site, date, whole), replace))
            riskiest = []
            try:
                self.train(model, target)
            except TooFewPositives as reason:
                self._say(str(reason))
            else:
                self.predict()
                with suppress(TooFewPositives):
                    models = model and [model, *BASELINES]
                    self.evaluate(models, target=target, max_rows=EVALUATED_ROWS)
                queue = self.queue(model=model, limit=RISKIEST).fillna({"title": ""})
                riskiest = queue[["site", "question_id", "probability", "title"]].to_dict("records")
            report = self.report()
            status = self.status()
        status.riskiest = riskiest
        if status.quality and any(m["training_rows"] > EVALUATED_ROWS for m in status.models):
            status.notes.append(
                f"Quality is from a sample of {EVALUATED_ROWS:,} questions a site, which "
                "understates it. `pyscore evaluate` takes more."
            )
        status.notes.append(f"The report is {report}")
        return status

    def demo(self) -> "Status":
        """`run` on a generated site: here, or in `demo-workspace/` within if this one has dumps."""
        if self.has_dumps():
            return type(self)(self.path / "demo-workspace", quiet=self.quiet).demo()
        return self.run()

    def status(self) -> "Status":
        """Snapshots, label counts and models; what is stale, and what to do next."""
        from pyscore.reporting.status import Status

        status = Status(self.path)
        if not self.warehouse_path.exists():
            status.notes.append("There is no warehouse yet.")
            steps = {"run PATH": "load a dump, train and predict"}
            if self.has_dumps():
                steps = {"run": "load what is in dumps/, train and predict"}
        else:
            with self.connect() as connection:
                steps = self._describe(connection, status)
        is_default = self.path == WorkspaceBase().path
        option = "" if is_default else f" -w {shlex.quote(_shortest(self.path))}"
        status.next_steps = {f"pyscore {command}{option}": what for command, what in steps.items()}
        return status

    def has_dumps(self) -> bool:
        """Whether it has or had any of the user's data. If not, a build is of the demo."""
        from pyscore.dumps import snapshots
        from pyscore.warehouse.archive.records import has_held_real_data

        if snapshots.stored(self.dumps_path) or not self.warehouse_path.exists():
            return bool(snapshots.stored(self.dumps_path))
        with self.connect() as connection:
            return has_held_real_data(connection)

    def _describe(self, connection: "Connection", status: "Status") -> dict[str, str]:
        """Fill in `status` from the warehouse, and give the next steps."""
        from pyscore.loading.build import pending
        from pyscore.warehouse.building.models import Built
        from pyscore.warehouse import frames
        from pyscore.warehouse.outputs import results
        from pyscore.warehouse.reading import state

        status.snapshots = state.snapshots(connection)
        status.labels = state.label_counts(connection)
        status.quality = state.held_out_quality(connection)
        models = results.model_states(connection)
        status.models = [_model_row(model) for model in models]
        if any("synthetic" in snapshot["kind"] for snapshot in status.snapshots):
            status.notes.append("This site is synthetic: its figures say nothing of real sites.")
        for site, share in state.edited_text_shares(connection).items():
            status.notes.append(
                f"{site}: {share:.0%} of the questions have no history, so their text may be "
                "post-edit."
            )

        if outdated := state.evaluated_before_training(connection):
            status.notes.append(
                f"{', '.join(outdated)}: quality was measured before the model was last trained. "
                "`pyscore evaluate` renews it."
            )

        plan = pending(self._folder)
        status.notes += plan.notices
        if behind := {*Built(connection).sites_behind(), *(a.snapshot.site for a in plan.arrivals)}:
            status.notes.append(
                f"The labels and features of {', '.join(sorted(behind))} are stale: the snapshots "
                "or the SQL have changed."
            )
            return {"build": "bring the tables up to date", "run": "and train and predict too"}
        if not status.snapshots:
            return {"run PATH": "load a dump, train and predict"}
        choices = {
            site: frames.choose_target(connection, site) for site in frames.sites(connection)
        }
        trained = {model["trained_on"] for model in models if model["is_current"]}
        for site, (target, reason) in choices.items():
            if target is None and site not in trained:
                status.notes.append(f"{site} has no model of its own: {reason}.")
        is_untrained = any(target and site not in trained for site, (target, _) in choices.items())
        if is_untrained or any(model["is_stale"] for model in models if model["is_current"]):
            return {"train": "fit a model to the latest tables", "predict": "write predictions"}
        if any(model["has_stale_predictions"] for model in models):
            return {"predict": "write predictions"}
        steps = {
            "queue": "the open questions by risk, with reasons",
            "evaluate --protocol paper": "the DelPredictor paper's tables",
        }
        return (steps if trained else {}) | {
            "query 'from question_features limit 5'": "any SQL, or a named analysis",
            "run PATH": "add a dump; a later snapshot reveals deletions",
        }


def _model_row(model: dict[str, Any]) -> dict[str, Any]:
    remarks = {
        "current": model["is_current"],
        f"from {model['trained_on']}": model["trained_on"] != model["site"],
        "stale": model["is_stale"],
        "predictions stale": model["has_stale_predictions"],
    }
    shown = ("site", "model", "target", "training_rows", "positives", "threshold")
    state = ", ".join(remark for remark, holds in remarks.items() if holds)
    return {name: model[name] for name in shown} | {"state": state}


def _shortest(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)
