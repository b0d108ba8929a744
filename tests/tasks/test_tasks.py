import logging
import shutil

import pytest
from sklearn.linear_model import LogisticRegression

from pyscore import Workspace
from pyscore.learning import outlook
from pyscore.learning.catalog import Recipe
from pyscore.learning.papers.chance import FlagAll


@pytest.fixture(scope="module")
def built(shared_workspace):
    return shared_workspace("demo-built", Workspace.build)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_a_users_model_is_not_the_outlook_whatever_its_name(built, copy_of, capsys):
    workspace = Workspace(copy_of(built).path)
    assert workspace.train(("outlook-mine", LogisticRegression(max_iter=5)))["is_current"].all()
    workspace.predict()
    assert len(workspace.queue())
    assert "This is the outlook" not in capsys.readouterr().err
    assert '-outlook"' not in workspace.report().read_text(encoding="utf-8")


def test_the_outlook_is_announced_and_never_current(built, copy_of, capsys):
    workspace = Workspace(copy_of(built).path)
    assert not workspace.train("outlook-rules")["is_current"].any()
    workspace.predict()
    workspace.queue(model="outlook-rules")
    assert "This is the outlook" in capsys.readouterr().err


def test_the_outlook_learns_from_survivors_asked_before_the_fold(built, copy_of, monkeypatch):
    seen = []

    class Witness(FlagAll):
        def fit(self, questions, labels):
            seen.append(questions)
            return super().fit(questions, labels)

    monkeypatch.setitem(outlook.RECIPES, "outlook", Recipe(lambda _: Witness()))
    workspace = copy_of(built)
    with workspace.connect(read_only=False) as connection:
        connection.execute(
            "update question_labels set first_seen_on = '2030-01-01' where question_id % 3 = 0"
        )
    evaluation = workspace.evaluate("outlook")
    folds = evaluation.folds.query("model == 'outlook'")
    assert (evaluation.predictions["question_id"] % 3).all()
    for fold, rows in zip(folds.itertuples(), sorted(seen, key=len), strict=True):
        assert rows["asked_at"].max() < fold.test_starts_at
        assert (rows["question_id"] % 3 == 0).sum() == fold.borrowed_rows > 0
        assert not {"label", "known_at", "settled_at"} & {*rows}


def test_progress_goes_to_the_logger_unless_it_is_quiet(built, tmp_path, caplog, capsys):
    path = shutil.copytree(built.path, tmp_path / "copy", symlinks=True)
    Workspace(path, quiet=True).predictions()
    assert not caplog.records and not capsys.readouterr().err
    Workspace(path).predictions()
    [(name, level, message)] = caplog.record_tuples
    assert (name, level, message + "\n") == ("pyscore", logging.INFO, capsys.readouterr().err)
