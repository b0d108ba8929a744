import os
import subprocess
import sys
import zipfile
from pathlib import Path

import duckdb
import pytest

from pyscore import PyscoreError, Workspace, bundle
from tests import sites

ROOT = Path(__file__).parents[1]
OLDEST_CLIENT = Path(sys.prefix, "oldest-client")


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    """Runs commands from a wheel, with default settings. They may write only in one folder."""
    built, installed, here, home = map(tmp_path_factory.mktemp, ("built", "in", "here", "home"))
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", built]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(built.glob("*.whl"))).extractall(installed)
    before = set(installed.rglob("*"))
    settings = {name: value for name, value in os.environ.items() if name != "PYSCORE_THREADS"}
    settings |= {"PYTHONPATH": str(installed), "HOME": str(home), "PYTHONDONTWRITEBYTECODE": "1"}

    def run(*words):
        command = [sys.executable, "-m", "pyscore", *words]
        done = subprocess.run(command, cwd=here, env=settings, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert set(installed.rglob("*")) == before
        assert not list(home.iterdir())
        assert {path.name for path in here.iterdir()} <= {"demo-workspace", "mine"}
        return done.stdout

    return run, here


def test_a_run_from_the_wheel_predicts_every_question_and_sums_up(from_wheel):
    run, here = from_wheel
    summary = run("demo")
    workspace = Workspace(here / "demo-workspace")
    questions = sites.questions(workspace.path / "demo" / "demo")

    for expected in (sites.LATEST, str(len(questions)), "base_rate", "Riskiest", "pyscore queue"):
        assert expected in summary
    assert "synthetic" in summary
    assert (workspace.path / "reports" / "index.html").exists()
    with duckdb.connect(workspace.warehouse_path, read_only=True) as plain:
        joined = plain.sql(
            "select count(*), count(*) filter (is_deleted) "
            "from predictions join question_labels using (site, question_id) "
            "where model = 'stacked'"
        )
        assert joined.fetchall() == [(len(questions), questions.is_deleted.sum())]


def test_run_ranks_a_site_with_few_labels_and_says_that_it_is_unproven(dumps, tmp_path):
    workspace = Workspace(tmp_path, quiet=True)
    status = workspace.run(dumps / "thin")

    assert status.labels[0]["questions"] == len(sites.questions(dumps / "thin"))
    assert [row["model"] for row in status.models] == ["stacked", "triage"] and status.riskiest
    assert "stacked is unproven" in str(status) and "--model semantic" in str(status)


def test_status_says_what_is_stale_and_what_comes_next(dumps, north, trained, copy_of, tmp_path):
    def first_step(workspace):
        return next(iter(workspace.status().next_steps)).split()[1]

    assert first_step(Workspace(tmp_path / "none")) == "run"
    assert not (tmp_path / "none").exists()
    assert first_step(north) == "train"
    assert first_step(trained) == "queue"
    grown = copy_of(trained)
    grown.register(dumps / "thin")
    assert first_step(grown) == "build"


def test_tables_that_lag_behind_are_said_to(dumps, trained, copy_of, capsys):
    workspace = Workspace(copy_of(trained).path)
    workspace.add(dumps / "thin")
    workspace.train(site="north")
    assert "Run `pyscore build`" in capsys.readouterr().err
    assert workspace.status().quality == trained.status().quality != []


def test_run_with_the_outlook_ends_with_its_riskiest(north, copy_of, monkeypatch):
    workspace = copy_of(north)
    monkeypatch.setattr("pyscore.running.build", lambda *_, **__: None)
    monkeypatch.setattr("pyscore.running.learning.evaluate", lambda *_, **__: None)
    status = workspace.run(model="outlook")
    assert status.riskiest[0]["question_id"] == workspace.queue(model="outlook")["question_id"][0]
    assert next(iter(status.next_steps)).split()[1] == "train"


def test_quick_commands_import_no_heavy_library(trained):
    script = (
        "import sys; from pyscore.cli import cli\n"
        "for words in (['status'], ['query', 'select 1']):\n"
        f"    cli([*words, '-w', {str(trained.path)!r}], standalone_mode=False)\n"
        "sys.exit(' '.join({'pandas', 'sklearn', 'nltk', 'dbt'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_every_table_opens_in_the_oldest_promised_client(trained, dumps):
    if not OLDEST_CLIENT.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("`make test` installs DuckDB 1.4")
    script = """if True:
        import sys, duckdb
        assert duckdb.__version__.startswith("1.4.")
        client = duckdb.connect()
        client.execute(f"attach '{sys.argv[1]}' as renamed (read_only)")
        for schema, name in client.execute("select schema, name from (show all tables)").fetchall():
            rows = client.execute(f"select count(hash(t)) from renamed.{schema}.{name} as t")
            print(name, rows.fetchall()[0][0])
    """
    done = subprocess.run(
        [sys.executable, "-c", script, trained.warehouse_path],
        env=os.environ | {"PYTHONPATH": str(OLDEST_CLIENT)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    count = len(sites.questions(dumps / "north"))
    assert {f"question_features {count}", f"predictions {count}"} <= set(done.stdout.splitlines())


def test_the_wheel_has_the_whole_project_for_init(from_wheel):
    run, here = from_wheel
    run("init", "mine")
    project = {path.relative_to(ROOT) for path in (ROOT / "dbt_project").rglob("*.*")}
    assert all((here / "mine" / path).exists() for path in project)


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "profiles.yml").write_text("mine")
    with pytest.raises(PyscoreError, match=r"profiles\.yml"):
        bundle.copy_project(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
