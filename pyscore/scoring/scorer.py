"""Scoring questions that the warehouse has not seen."""

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd

from pyscore.errors import PyscoreError
from pyscore.learning.sense import advice
from pyscore.learning.trained import FOREIGN
from pyscore.registry import saved_models
from pyscore.registry.registry import Registry
from pyscore.scoring.asks import Asks
from pyscore.scoring.live import LiveFeatures
from pyscore.scoring.new_questions import NewQuestion, checked, read_json, typed
from pyscore.tasks.embeddings import complete

Question = Mapping[str, object]
type Questions = Question | Iterable[Question] | pd.DataFrame | str | Path | BinaryIO

BATCH_QUESTIONS = 5_000
BATCH_CHARACTERS = 20_000_000
_ABOUT = ["site", "model", "target", "model_version"]
COLUMNS = [*"probability is_flagged reasons".split(), *_ABOUT, "is_junk", "advice", "verdict"]


class Scorer:
    """Keeps its compiled SQL between calls."""

    def __init__(self, registry: Registry) -> None:
        self._registry, self._folder = registry, registry.folder
        self._live = LiveFeatures(registry.folder)
        self._ignored_fields: set[str] = set()

    def frame(self, questions: Questions, site: str | None, name: str | None) -> pd.DataFrame:
        rows = [row for batch in self.batches(questions, site, name) for row in batch]
        scored = pd.DataFrame(rows, columns=COLUMNS)
        return scored.set_axis(questions.index) if isinstance(questions, pd.DataFrame) else scored

    def check(self, draft: str, site: str | None, tags: Any, name: str | None) -> dict[str, Any]:
        """Of a draft in Markdown, whose first line is its title. Who asks is not known."""
        title, _, body = draft.strip().partition("\n")
        if not title:
            raise PyscoreError("The draft is empty. Write its title on the first line.")
        body = re.sub(r"\A(=+|-+)[ \t\r]*(\n|\Z)", "", body)  # the line under a heading
        question = {
            "title": re.sub(r"^#+\s+", "", title).strip(),
            "body_markdown": body,
            "tags": tags,
        }
        [found] = next(self.batches(question, site, name))
        return found

    def batches(
        self, questions: Questions, site: str | None, name: str | None
    ) -> Iterator[list[dict[str, Any]]]:
        ignored: set[str] = set()
        remaining = (checked(place, given, ignored) for place, given in _placed(questions))
        if not (batch := _take(remaining)):
            self._folder.say("There are no questions in the input.")
        while batch:
            yield self._score(list(typed(batch)), site, name)
            batch = _take(remaining)
        if unsaid := ignored - self._ignored_fields:
            self._ignored_fields.update(unsaid)
            self._folder.say(f"These fields were ignored: {', '.join(sorted(unsaid)):.200}.")

    def _score(
        self, batch: list[NewQuestion], default_site: str | None, name: str | None
    ) -> list[dict[str, Any]]:
        live = self._live
        with live.attached():
            asks = Asks(live.snapshots, default_site, datetime.now(UTC).replace(tzinfo=None))
            rows = [asks.row(question) for question in batch]
            sites = dict.fromkeys(row["site"] for row in rows)
            models = [saved_models.find(live.models, site, name) for site in sites]
            frame = live.frame(rows)
        scored: list[dict[str, Any]] = [{}] * len(batch)
        for saved in models:
            if not saved.task.is_at_asking:
                raise PyscoreError(
                    f"{name} reads a question's state in a dump, which a new question does not "
                    "have. Choose another model, or see the predictions table."
                )
            model = self._registry.load(saved)
            questions = frame[frame["site"] == saved.site] if len(sites) > 1 else frame
            model.check_features(questions, saved.site)
            live.check(model.typical)
            about = {column: getattr(saved, column) for column in (*_ABOUT, "verdict")}
            judged = model.judge(complete(self._folder, questions, saved.model))
            judged["advice"] = _advice(questions, judged)
            for position, judgement in zip(questions.index, judged.to_dict("records"), strict=True):
                scored[position] = {name: (judgement | about)[name] for name in COLUMNS}
        return scored


def _advice(questions: pd.DataFrame, judged: pd.DataFrame) -> list[list[str]]:
    pieces = advice.advice(questions)
    for found, is_junk, [first, *_] in zip(
        pieces, judged["is_junk"], judged["reasons"], strict=True
    ):
        if is_junk:
            found[:] = [advice.FOR_JUNK.format(first)]
        elif first.startswith(FOREIGN.partition("{")[0]):
            found[:] = [advice.FOR_LANGUAGE.format(first)]
    return pieces


def _placed(questions: Any) -> Iterator[tuple[str, Any]]:
    """Each question as it was given, with the words that point to it."""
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


def _take(questions: Iterator[NewQuestion]) -> list[NewQuestion]:
    batch, characters = [], 0
    for question in islice(questions, BATCH_QUESTIONS):
        batch.append(question)
        characters += len(question.body or question.body_markdown or "")
        if characters >= BATCH_CHARACTERS:
            break
    return batch
