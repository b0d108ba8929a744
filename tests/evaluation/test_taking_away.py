import json

import numpy as np
import pandas as pd
import pytest
from lxml import etree
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.tree import DecisionTreeClassifier

from pyscore import PyscoreError, Workspace


@pytest.mark.parametrize(
    "options", [{}, {"train_site": "once", "without": "asker"}, {"protocol": "paper"}]
)
def test_an_exported_split_gives_the_same_figures_in_plain_scikit_learn(sites, tmp_path, options):
    options = options | {"site": "north", "target": "low_quality"}
    tree = DecisionTreeClassifier(min_samples_leaf=15, random_state=0)
    expected = sites.evaluate(tree, **options).results.iloc[0]
    sites.export_dataset(tmp_path, **options)

    card = json.loads((tmp_path / "card.json").read_text())
    rows = pd.read_parquet(tmp_path / "folds.parquet").merge(
        pd.read_parquet(tmp_path / "questions.parquet")
    )
    figures = []
    for _, fold in rows.groupby("fold"):
        train, test = (fold[fold["role"] == role] for role in ("train", "test"))
        medians = train[card["features"]].median().fillna(0)
        tree.fit(train[card["features"]].fillna(medians), train["label_as_known"])
        scores = tree.predict_proba(test[card["features"]].fillna(medians))[:, 1]
        figures.append([f(test["label"], scores) for f in (roc_auc_score, average_precision_score)])
    assert np.mean(figures, axis=0) == pytest.approx([expected["roc_auc"], expected["pr_auc"]])
    assert "CC BY-SA" in card["attribution"] and "north.stackexchange.com" in card["attribution"]
    assert rows["link"].str.fullmatch(r"https://\w+\.stackexchange\.com/questions/\d+").all()


def test_an_export_stays_out_of_the_workspaces_own_files(sites):
    with pytest.raises(PyscoreError, match="own files"):
        sites.export_dataset(sites.dumps_path / "x", site="south")
    assert not sites.dumps_path.exists()


def test_results_are_fit_for_a_paper_and_a_name_stays_text(sites, tmp_path):
    name = r"_my $\tree$ & <b>"
    found = sites.evaluate((name, DecisionTreeClassifier(max_depth=2)), site="south", name="paper")
    files = {path.name: path for path in sites.export_results("paper", tmp_path)}
    latex = files["results.tex"].read_text()
    assert "ROC AUC" in latex and r"roc\_auc" not in latex and r"\tree" not in latex
    assert files["south-low_quality-roc.pdf"].read_bytes().startswith(b"%PDF")
    drawn = "".join(etree.parse(files["south-low_quality-roc.svg"]).getroot().itertext())
    assert f"{name} ({found.results['roc_auc'][0]:.3f})" in drawn
    assert "CC BY-SA" in files["ATTRIBUTION.txt"].read_text()
    assert json.loads(files["run.json"].read_text()) == sites.record("paper")
    assert "false" not in files["folds.tex"].read_text()


def test_a_control_is_marked_in_every_file_and_has_a_record(sites, tmp_path):
    control = sites.evaluate("random", site="south", shuffle_labels=True)
    for file in sites.export_results(control, tmp_path):
        assert file.suffix in (".pdf", ".txt") or "shuffled" in file.read_text(encoding="utf-8")
    assert (
        sites.repeat(tmp_path / "run.json")
        .predictions["label"]
        .equals(control.predictions["label"])
    )


def test_an_export_says_when_it_replaces_a_different_one(sites, tmp_path, capsys):
    for target, is_told in (("closed", False), ("closed", False), ("low_quality", True)):
        Workspace(sites.path).export_dataset(tmp_path, target, "south")
        assert ("a different export" in capsys.readouterr().err) == is_told
