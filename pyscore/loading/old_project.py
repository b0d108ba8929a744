"""Upgrades a copy of the dbt project that `pyscore init` made for format 1."""

import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any
from zlib import crc32

from pyscore import bundle
from pyscore.bundle import BUNDLE
from pyscore.warehouse.building.project import Project
from pyscore.warehouse.connection import Connection, has_table

_MARK = Path("dbt_project/macros/build/tracked.sql")
_BACKUP = "format-1"
# Edits here are to machinery that is gone. The layouts are data, and are read as before.
_MACHINERY = re.compile(r"dbt_project/(macros/(build|ingest)/(?!layouts)|models/(ingest|staging)/)")


def upgrade(project: Project, say: Callable[[str], None]) -> None:
    """pyscore's files are renewed, unless they were edited and still work. Others all stay."""
    folder, backup = project.package, project.package / _BACKUP
    if not (folder / _MARK).exists():
        return
    if not backup.exists():
        draft = folder / f".{_BACKUP}"
        shutil.copytree(folder / "dbt_project", draft / "dbt_project", dirs_exist_ok=True)
        shutil.copyfile(folder / "dbt_project.yml", draft / "dbt_project.yml")
        draft.rename(backup)
    released, edited, lost = _released_files(), set(), []
    for file in filter(Path.is_file, sorted((backup / "dbt_project").rglob("*"))):
        name, content = file.relative_to(backup).as_posix(), file.read_bytes()
        is_edited = released.get(name) != crc32(content.replace(b"\r\n", b"\n"))
        is_obsolete = name in released and (_MACHINERY.match(name) or b"ref('int_token" in content)
        if is_edited and not is_obsolete:
            edited.add(name)
            (folder / name).write_bytes(re.sub(rb"tracked_(table|view)", rb"\1", content))
        elif Path(name) != _MARK:
            lost += [name] * is_edited
            (folder / name).unlink(missing_ok=True)
    bundle.copy_part("dbt_project", folder, skipped=edited)
    _write_settings(folder, _read_settings(backup))
    (folder / _MARK).unlink()
    say(
        f"Upgraded the dbt project in {folder}. The old one is in {backup}."
        + (f" Your edits to these no longer apply: {', '.join(lost)}." if lost else "")
    )


def recover(connection: Connection, folder: Path) -> bool:
    """Write a project with the user's own feature models, from the SQL that they left behind."""
    if not has_table(connection, "models", "build") or has_table(connection, "progress", "build"):
        return False
    built = {row["name"]: row for row in connection.sql("from build.models").to_dicts()}
    shipped = {Path(name).stem for name in _released_files()}
    if "question_features" not in built:
        return False
    own, wanted = {}, list(built["question_features"]["parents"])
    for name in wanted:
        if name in built and name not in shipped and name not in own:
            own[name] = built[name]
            wanted += built[name]["parents"]
    if not own:
        return False
    shutil.rmtree(folder, ignore_errors=True)
    bundle.copy_project(folder)
    for name, model in own.items():
        sql = model["sql"]
        for parent in filter(built.__contains__, model["parents"]):
            reference = f"{{% endraw %}}{{{{ ref({parent!r}) }}}}{{% raw %}}"
            sql = sql.replace(built[parent]["relation"], reference)
        config = f"tags={model['tags']!r}, meta={json.loads(model['meta'])!r}"
        text = f"{{{{ config({config}) }}}}\n{{% raw %}}{sql}{{% endraw %}}\n"
        (folder / "dbt_project/models/marts/features" / f"{name}.sql").write_text(text)
    _write_settings(folder, {"vars": json.loads(built["question_features"]["meta"])})
    return True


def _released_files() -> dict[str, int]:
    """The CRC-32 of each file of the dbt project of format 1."""
    return dict(json.loads(Path(__file__).with_name("format_1_files.json").read_bytes()))


def _read_settings(folder: Path) -> dict[str, Any]:
    import yaml

    return dict(yaml.safe_load((folder / "dbt_project.yml").read_bytes()))


def _write_settings(folder: Path, own: dict[str, Any]) -> None:
    import yaml

    def merged(new: Any, old: Any) -> Any:
        if isinstance(new, dict) and isinstance(old, dict):
            return new | {name: merged(new.get(name), value) for name, value in old.items()}
        return new if re.search("tracked", str(old)) else old

    settings = merged(_read_settings(BUNDLE), {k: v for k, v in own.items() if k != "version"})
    text = yaml.safe_dump(settings, sort_keys=False, default_flow_style=None, width=200)
    (folder / "dbt_project.yml").write_text(text)
