"""The dbt project that builds a workspace: pyscore's, a copy of it, or one with it installed."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

from pyscore.bundle import BUNDLE
from pyscore.errors import PyscoreError
from pyscore.warehouse.building import models
from pyscore.warehouse.connection import Connection

# Within a workspace: where an upgrade puts the feature models of a project that it cannot find.
RECOVERED = "project"
_REMEMBERED = "project"
_SETTINGS = ("dbt_project.yml", "profiles.yml", "packages.yml", "dependencies.yml")


@dataclass(frozen=True)
class Project:
    folder: Path
    package: Path  # where pyscore's own models are: the same folder, or one beneath it

    def digest(self, workspace: Path) -> str:
        """Changes with anything from which pyscore's own models get their SQL and settings."""
        files = sorted((self.package / "dbt_project").rglob("*.*"))
        files += [self.package / "dbt_project.yml", *(self.folder / name for name in _SETTINGS)]
        files += sorted(self.folder.glob("snapshots/**/*.*"))
        whole = sha256()
        for file in filter(Path.is_file, [*files, workspace / "liwc.dic"]):
            whole.update(os.fsencode(file.name) + file.read_bytes())
        return whole.hexdigest()


def at(folder: Path) -> Project | None:
    if not (folder / "dbt_project.yml").is_file():
        return None
    if (folder / "dbt_project/macros/ingest").is_dir():
        return Project(folder, folder)
    packages = folder / str(_settings(folder).get("packages-install-path", "dbt_packages"))
    is_installed = (packages / "pyscore/dbt_project/macros/ingest").is_dir()
    return Project(folder, packages / "pyscore") if is_installed else None


def choose(connection: Connection | None, workspace: Path, say: Callable[[str], None]) -> Project:
    """$PYSCORE_PROJECT, else the current folder, else that of the last build, else pyscore's."""
    if chosen := os.environ.get("PYSCORE_PROJECT"):
        folder = Path(chosen).expanduser().resolve()
        if named := at(folder):
            return named
        raise PyscoreError(
            f"PYSCORE_PROJECT names {folder}, which holds no pyscore dbt project. Unset it, create "
            "one there with `pyscore init`, or run `dbt deps` there if pyscore is its package."
        )
    if current := at(Path.cwd()):
        return current
    places = json.loads((connection and models.facts(connection).get(_REMEMBERED)) or "[]")
    for place in [*places, RECOVERED]:
        if last := at((workspace / place).resolve()):
            say(f"Using the dbt project in {last.folder}, as the last build did.")
            return last
    if connection and places and (own := _own_feature_models(connection)):
        raise PyscoreError(
            f"The last build used the dbt project in {places[0]}, which is not there now. Without "
            f"it, the features of {', '.join(own)} would be dropped. Run the command in that "
            f"project's folder, or name it in PYSCORE_PROJECT. pyscore's own is {BUNDLE}."
        )
    return Project(BUNDLE, BUNDLE)


def remember(connection: Connection, workspace: Path, folder: Path) -> None:
    """By its path, and by its place beside the workspace in case they are moved together."""
    places = [str(folder.resolve()), os.path.relpath(folder.resolve(), workspace)]
    is_bundled = folder.resolve() == BUNDLE
    models.record_fact(connection, _REMEMBERED, None if is_bundled else json.dumps(places))


def _own_feature_models(connection: Connection) -> list[str]:
    view = models.Built(connection).models.get("question_features")
    shipped = {file.stem for file in (BUNDLE / "dbt_project").rglob("*.sql")}
    return [name for name in (view.meta["feature_models"] if view else []) if name not in shipped]


def _settings(folder: Path) -> dict[str, Any]:
    import yaml

    try:
        settings = yaml.safe_load((folder / "dbt_project.yml").read_bytes())
    except yaml.YAMLError:  # dbt will say what is wrong with it.
        return {}
    return settings if isinstance(settings, dict) else {}
