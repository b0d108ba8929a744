import io
import os
import pickle
from zipfile import ZipFile

import pytest
import sklearn
from sklearn.preprocessing import FunctionTransformer

from pyscore import PyscoreError
from pyscore.learning.thresholds import OperatingPoint
from pyscore.learning.trained import TrainedModel
from pyscore.registry import model_files
from pyscore.warehouse import results

POINT = OperatingPoint(0.25, 0.5, 0.5, 0.1, is_goal_met=True)


def packed(estimator=None):
    return model_files.pack(TrainedModel(estimator, POINT, {"a": 1.0}, {}, {}), {})


def saved(folder, content):
    return folder / model_files.write(folder, "site", "a/../name", content)


def edited(content, member, old, new):
    result = io.BytesIO()
    with ZipFile(io.BytesIO(content)) as source, ZipFile(result, "w") as archive:
        for name in source.namelist():
            data = source.read(name)
            archive.writestr(name, data.replace(old, new) if name == member else data)
    return result.getvalue()


def test_a_model_comes_back_from_its_sites_folder(tmp_path):
    path = saved(tmp_path, packed())
    assert list((tmp_path / "site").iterdir()) == [path]
    assert model_files.read(path).point == POINT


def test_a_file_cut_short_or_missing_is_named(tmp_path):
    path = saved(tmp_path, packed())
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(PyscoreError, match=f"{path.name} is damaged.*pyscore train"):
        model_files.read(path)
    path.unlink()
    with pytest.raises(PyscoreError, match="is missing"):
        model_files.read(path)


def test_a_pickle_is_not_loaded(tmp_path):
    with pytest.raises(PyscoreError, match="cannot be loaded"):
        model_files.read(saved(tmp_path, pickle.dumps(POINT)))


def test_a_function_from_elsewhere_is_refused_unless_it_is_trusted(tmp_path):
    path = saved(tmp_path, packed(FunctionTransformer(os.path.basename)))
    with pytest.raises(PyscoreError, match=r"holds posixpath\.basename"):
        model_files.read(path)
    assert model_files.read(path, ["posixpath.basename"]).estimator.func is os.path.basename


def test_what_pyscore_only_imports_is_not_trusted(tmp_path):
    content = packed(FunctionTransformer(os.path.basename))
    content = edited(content, "schema.json", b"posixpath", b"pyscore.learning.catalog")
    content = edited(content, "schema.json", b"basename", b"import_module")
    with pytest.raises(PyscoreError, match=r"catalog\.import_module"):
        model_files.read(saved(tmp_path, content))


def test_a_file_of_another_format_is_refused(tmp_path):
    content = edited(packed(), "card.json", b'"format_version": ', b'"format_version": 9')
    with pytest.raises(PyscoreError, match="in format 9"):
        model_files.read(saved(tmp_path, content))


@pytest.mark.filterwarnings("error")
def test_a_file_of_another_scikit_learn_is_read(tmp_path):
    content = packed(FunctionTransformer(validate=True))
    for member in ("card.json", "schema.json"):
        content = edited(content, member, sklearn.__version__.encode(), b"1.9.1")
    assert model_files.read(saved(tmp_path, content)).estimator.validate


def test_sweeping_leaves_what_is_kept_and_what_is_the_users(tmp_path):
    kept, _dropped = saved(tmp_path, b"one"), saved(tmp_path, b"two")
    (own := tmp_path / "site" / "backup.skops").touch()
    results.sweep(tmp_path, [f"site/{kept.name}"])
    assert set((tmp_path / "site").iterdir()) == {kept, own}
