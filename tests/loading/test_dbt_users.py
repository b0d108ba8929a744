"""The project as a dbt user meets it: bare dbt, and pyscore as a package of their own project."""

import json
import os
import subprocess
import sys
import time

import duckdb
import pytest

from pyscore import PyscoreError, Workspace, bundle
from pyscore.bundle import BUNDLE
from tests.conftest import BARE_DBT
from tests.loading.conftest import write_real_looking

FILES = {
    "dbt_project.yml": """
name: mine
profile: mine
flags: {require_ref_prefers_node_package_to_root: true}
vars: {feature_models: [meta_features, quality_metrics, context_features, my_features]}
models: {mine: {+materialized: table, +persist_docs: {columns: true}}}
""",
    "packages.yml": f"packages: [local: {BUNDLE}]",
    "profiles.yml": """
mine:
  target: dev
  outputs:
    dev:
      type: duckdb
      path: "{{ env_var('PYSCORE_WORKSPACE', 'workspace') }}/warehouse.duckdb"
      schema: analytics
      plugins: [module: pyscore.warehouse.building.plugin]
""",
    "seeds/weights.csv": "hour,weight\n" + "".join(f"{hour},{hour % 5}\n" for hour in range(24)),
    "models/my_features.sql": """
select asks.site, asks.question_id, weights.weight as hour_weight
from {{ ref('int_asks') }} as asks
inner join {{ ref('weights') }} as weights on hour(asks.asked_at) = weights.hour
""",
    "models/flagged.sql": "select count(*) as n from {{ source('pyscore', 'predictions') }}",
    "models/mine.yml": """
models:
  - name: my_features
    config: {contract: {enforced: true}}
    columns:
      - {name: site, data_type: varchar}
      - {name: question_id, data_type: bigint}
      - {name: hour_weight, data_type: integer, description: My own.}
""",
}


def dbt(folder, *arguments):
    environment = {k: v for k, v in os.environ.items() if not k.startswith(("PYSCORE_W", "DBT_"))}
    environment |= {"DBT_SEND_ANONYMOUS_USAGE_STATS": "false", "DBT_LOG_LEVEL_FILE": "info"}
    command = [*BARE_DBT, *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Built for the first time by bare dbt on four threads, with every data test and unit test."""
    folder = tmp_path_factory.mktemp("mine")
    for name, text in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    write_real_looking(folder / "workspace" / "dumps", "east", 5, questions=500)
    dbt(folder, "deps")
    assert "unit tests" in dbt(folder, "build", "--threads", "4")
    return folder


def test_commands_respect_the_project_from_any_folder(project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workspace = Workspace(project / "workspace", quiet=True)
    workspace.train(target="low_quality")
    workspace.predict()
    workspace.build()
    assert workspace.features()["hour_weight"].notna().all()
    assert workspace.query("from analytics.flagged")["n"][0] == len(workspace.labels())
    assert not workspace.models()["is_stale"].any()
    assert workspace.audit().passed
    assert 0 < workspace.score({"title": "Why?", "body": "<p>Say.</p>"})["probability"][0] < 1


def test_every_column_in_main_has_a_comment(project):
    with duckdb.connect(project / "workspace/warehouse.duckdb", read_only=True) as connection:
        columns = connection.execute(
            """select table_name, column_name, comment from duckdb_columns()
            where schema_name = 'main' and not internal"""
        ).fetchall()
    assert ("question_features", "hour_weight", "My own.") in columns
    assert [column for column in columns if not column[2]] == []


def test_the_catalogue_has_only_dbts_own_materialisations_and_a_whole_lineage(project):
    dbt(project, "docs", "generate")
    manifest = json.loads((project / "target/manifest.json").read_text())
    built = [node for node in manifest["nodes"].values() if node["resource_type"] == "model"]
    assert {node["config"]["materialized"] for node in built} == {"table", "view", "incremental"}
    ancestors = ["model.pyscore.question_features"]
    for node in ancestors:
        ancestors += set(manifest["parent_map"][node]) - set(ancestors)
    assert {"source.pyscore.inbox.xml_lines", "model.pyscore.raw_votes"} <= set(ancestors)
    assert "account_age_days" in dbt(
        project, "show", "--select", "meta_features", "--output", "json"
    )


def test_edited_sql_and_a_new_column_are_built_with_a_download_gone(
    versions, download, tmp_path, monkeypatch, quick_dbt
):
    bundle.copy_project(tmp_path / "copy")
    monkeypatch.chdir(tmp_path / "copy")
    first, second = (download(folders[0]) for folders in list(versions.values())[:2])
    for dump in (first, second):
        posts = dump / "Posts.xml"
        posts.write_bytes(posts.read_bytes().replace(b" />", b' Mood="calm" />'))
    workspace = Workspace("workspace", quiet=True)
    workspace.register(first, second)
    workspace.build()
    (first / "Posts.xml").unlink()

    def edit(name, old, new):
        path = tmp_path / "copy/dbt_project/models/marts" / name
        path.write_text(path.read_text().replace(old, new, 1))

    column = "      - {name: mood, data_type: varchar, description: New.}\n"
    edit("tables/tables.yml", "      - &first_seen_on\n", f"{column}      - &first_seen_on\n")
    edit("features/meta_features.sql", "    -- Profile\n", "    7 as seven,\n")
    workspace.build()
    moods = (
        "select max(coalesce(mood, '')) from staging.stg_posts group by snapshot_date order by 1"
    )
    assert workspace.query(moods).iloc[:, 0].tolist() == ["", "calm"]
    assert set(workspace.features()["seven"]) == {7}


def test_a_writer_waits_for_a_reader_and_names_it(project, capsys, monkeypatch):
    workspace = Workspace(project / "workspace")
    hold = """import duckdb, sys, time
with duckdb.connect(sys.argv[1], read_only=True):
    print(flush=True)
    time.sleep(3)"""
    command = [sys.executable, "-c", hold, workspace.warehouse_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as reader:
        reader.stdout.readline()
        monkeypatch.setenv("PYSCORE_WAIT", "0")
        with pytest.raises(PyscoreError, match=rf"held open by .*\(PID {reader.pid}\)"):
            workspace.connect(read_only=False)
        monkeypatch.setenv("PYSCORE_WAIT", "60")
        started = time.monotonic()
        workspace.connect(read_only=False).close()
    assert time.monotonic() - started > 1
    assert f"(PID {reader.pid}) to let go" in capsys.readouterr().err
