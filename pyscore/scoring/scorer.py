"""Scoring questions that the warehouse has not seen."""

import io
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyscore.errors import PyscoreError
from pyscore.workspace.models import Models

if TYPE_CHECKING:
    import pandas as pd

    from pyscore.scoring.new_questions import NewQuestion
    from pyscore.scoring.live import LiveFeatures

BATCH_QUESTIONS = 5_000
BATCH_CHARACTERS = 20_000_000
COLUMNS = ["probability", "is_flagged", "reasons", "site", "model", "target", "model_version"]


class Scoring(Models):
    def score(
        self, questions: Any, *, site: str | None = None, model: str | None = None
    ) -> "pd.DataFrame":
        """A row for each question, in order: `probability`, `is_flagged`, `reasons` and the model.

        `questions` is a dict, an iterable of dicts, a data frame, or the path of a JSON Lines file.
        `site` serves those that name none. `model` names a saved model other than the current one.
        """
        import pandas as pd

        batches = self.score_batches(questions, site=site, model=model)
        scored = pd.DataFrame([row for batch in batches for row in batch], columns=COLUMNS)
        return scored.set_axis(questions.index) if isinstance(questions, pd.DataFrame) else scored

    def score_batches(
        self, questions: Any, *, site: str | None = None, model: str | None = None
    ) -> Iterator[list[dict[str, Any]]]:
        """As `score`, in lists of dicts, for input of any length. It may be a binary stream."""
        from pyscore.scoring.new_questions import checked

        ignored: set[str] = set()
        remaining = (checked(place, given, ignored) for place, given in _placed(questions))
        if not (batch := _take(remaining)):
            self._say("There are no questions in the input.")
        while batch:
            yield self._score_batch(batch, site, model)
            batch = _take(remaining)
        if unsaid := ignored - self._ignored_fields:
            self._ignored_fields.update(unsaid)
            self._say(f"These fields were ignored: {', '.join(sorted(unsaid)):.200}.")

    @cached_property
    def _live(self) -> "LiveFeatures":
        from pyscore.scoring.live import LiveFeatures

        return LiveFeatures(self._folder.warehouse, self._say_behind)

    @cached_property
    def _ignored_fields(self) -> set[str]:
        return set()

    def _score_batch(
        self, batch: "list[NewQuestion]", default_site: str | None, name: str | None
    ) -> list[dict[str, Any]]:
        from pyscore.scoring.asks import Asks
        from pyscore.warehouse.outputs.training import check_features

        live = self._live
        with live.attached():
            asks = Asks(live.snapshots, default_site, datetime.now(UTC).replace(tzinfo=None))
            rows = [asks.row(question) for question in batch]
            saved = {
                site: self._model_of(live.saved_models, site, name)
                for site in dict.fromkeys(row["site"] for row in rows)
            }
            frame = live.frame(rows)
        scored: list[dict[str, Any]] = [{}] * len(batch)
        for site, row in saved.items():
            dataset, model = self._dataset(live.connection, row), self._load(row)
            if dataset.recipe.is_outlook:
                raise PyscoreError(
                    f"{name} reads a question's state in a dump, which a new question does not "
                    "have. Choose another model, or see the predictions table."
                )
            questions = dataset.complete(frame[frame["site"] == site] if len(saved) > 1 else frame)
            check_features(model, questions, site)
            about = {column: row[column] for column in COLUMNS[3:]}
            judged = model.judge(questions).to_dict("records")
            for position, judgement in zip(questions.index, judged, strict=True):
                scored[position] = judgement | about
        return scored


def _placed(questions: Any) -> Iterator[tuple[str, Any]]:
    """Each question as it was given, with the words that point to it."""
    import pandas as pd

    from pyscore.scoring.new_questions import read_json

    if isinstance(questions, io.BufferedReader | io.BytesIO):
        name = getattr(questions, "name", "the stream")
        stream = io.BufferedReader(questions) if isinstance(questions, io.BytesIO) else questions
        yield from read_json(stream, "standard input" if name in (0, "<stdin>") else str(name))
        return
    if isinstance(questions, str | Path):
        try:
            stream = Path(questions).expanduser().open("rb")
        except OSError as error:
            raise PyscoreError(
                f"{questions!s:.200} cannot be read: {error.strerror}. Name a JSON Lines file."
            ) from None
        with stream:
            yield from read_json(stream, str(questions))
        return
    if isinstance(questions, pd.DataFrame):
        questions = questions.to_dict("records")
    elif isinstance(questions, pd.Series) and "title" in questions.index:
        questions = [questions.to_dict()]
    elif isinstance(questions, Mapping) or not isinstance(questions, Iterable):
        questions = [questions]
    yield from ((f"Question {number}", given) for number, given in enumerate(questions, 1))


def _take(questions: "Iterator[NewQuestion]") -> "list[NewQuestion]":
    batch, characters = [], 0
    for question in islice(questions, BATCH_QUESTIONS):
        batch.append(question)
        characters += len(question.body or question.body_markdown or "")
        if characters >= BATCH_CHARACTERS:
            break
    return batch
