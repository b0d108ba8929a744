import numpy as np
import pandas as pd
import pytest

from pyscore.errors import PyscoreError
from pyscore.tasks import embeddings

QUESTIONS = pd.DataFrame(
    {
        "title": ["How do I brew a stout?", "Making dark beer at home", "Transit visa", ""],
        "prose": ["", "", "Do I need one to change planes in Dubai? " * 200, ""],
    },
    index=[7, 5, 3, 1],
)


@pytest.fixture(autouse=True)
def no_chosen_folder(monkeypatch):
    monkeypatch.delenv(embeddings.FOLDER_VARIABLE, raising=False)


@pytest.fixture(scope="module")
def downloaded(tmp_path_factory):
    """A workspace that has fetched the model from the hub."""
    pytest.importorskip("onnxruntime")
    path = tmp_path_factory.mktemp("workspace")
    try:
        embeddings.attach(QUESTIONS[:1], path)
    except PyscoreError as error:
        if "could not be downloaded" not in str(error):
            raise
        pytest.skip(str(error))
    return path


def vectors(questions, path):
    return np.array(embeddings.attach(questions, path)["embedding"].tolist(), float)


def test_questions_that_mean_the_same_are_near(downloaded):
    stout, dark_beer, visa, _ = found = vectors(QUESTIONS, downloaded)
    assert np.linalg.norm(found, axis=1) == pytest.approx(1, abs=1e-3)
    assert stout @ dark_beer > 0.45 > 0.2 > stout @ visa


def test_a_chosen_folder_gives_the_same_vectors_alone_as_in_a_batch(
    downloaded, tmp_path, monkeypatch
):
    together = vectors(QUESTIONS, downloaded)
    monkeypatch.setenv(embeddings.FOLDER_VARIABLE, str(downloaded / "embeddings" / "model"))
    assert (vectors(QUESTIONS[1:2], tmp_path) == together[1]).all()
    assert not (tmp_path / "embeddings" / "model").exists()


def test_a_text_is_embedded_only_once(downloaded, monkeypatch):
    first = vectors(QUESTIONS, downloaded)
    monkeypatch.setattr(embeddings.Encoder, "encode", lambda *_: pytest.fail("embedded again"))
    assert (vectors(QUESTIONS[::-1], downloaded) == first[::-1]).all()


@pytest.mark.parametrize(
    ("files", "message"),
    [([], "holds no embedding model"), (["tokenizer.json", "model.onnx"], "cannot be run")],
)
def test_a_folder_without_a_working_model_is_refused(tmp_path, monkeypatch, files, message):
    pytest.importorskip("onnxruntime")
    for name in files:
        (tmp_path / name).write_text("not this")
    monkeypatch.setenv(embeddings.FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(PyscoreError, match=message):
        embeddings.attach(QUESTIONS, tmp_path)


def test_a_missing_extra_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setattr(embeddings, "find_spec", lambda name: name != "onnxruntime")
    with pytest.raises(PyscoreError, match=r"needs onnxruntime.*\[semantic\]"):
        embeddings.attach(QUESTIONS, tmp_path)
