import re
import shutil

from pyscore import Workspace

DICTIONARY = "\ufeff%\r\n1\tsocial (Social)\r\n2\tunused\r\n%\r\nsolv*\t1\t2\r\nsystem\t2\r\n"


def test_a_liwc_file_replaces_the_categories_that_it_has(north, tmp_path, quick_dbt):
    path = shutil.copytree(north.path, tmp_path / "it's [odd]", symlinks=True)
    workspace = Workspace(path, quiet=True)
    (path / "liwc.dic").write_text(DICTIONARY, encoding="utf-8")
    workspace.build("--select", "int_word_categories+")

    text = north.text().set_index("question_id")
    uses = text["body"].map(lambda body: len(re.findall(r"(?i)\bsolv", body)))
    sql = "select question_id, social_words, pronouns from meta_features order by 1"
    changed, original = (each.query(sql).set_index("question_id") for each in (workspace, north))
    assert uses.any()
    assert changed["social_words"].to_dict() == uses.to_dict()
    assert changed["pronouns"].equals(original["pronouns"])
