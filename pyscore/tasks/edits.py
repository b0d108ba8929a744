"""Noticing dbt files that were edited, and not built since."""

from contextlib import suppress
from pathlib import Path

from pyscore.errors import PyscoreError
from pyscore.warehouse.building import project
from pyscore.warehouse.building.models import Built
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.folder import Folder


def warn_if_edited(folder: Folder, connection: Connection) -> None:
    with suppress(PyscoreError, OSError):  # A project that is gone is for `build` to explain.
        chosen = project.choose(connection, folder.path, lambda _: None)
        view = Built(connection).models.get("question_features")
        # A copy or a checkout moves a file's time, so the digest decides where it covers them all.
        if chosen.package == chosen.folder and view and view.project == chosen.digest(folder.path):
            return
        if names := _edited(chosen, folder.path / "target" / "run"):
            more = f" and {len(names) - 3} more" if names[3:] else ""
            folder.say(
                f"{', '.join(names[:3])}{more} {'have' if names[1:] else 'has'} changed since the "
                "last build, and this uses the tables as they are. Run `pyscore build`."
            )


def _edited(chosen: project.Project, ran: Path) -> list[str]:
    """dbt writes a file of the same name in `ran` each time that it builds a model or a seed."""
    built_at: dict[str, float] = {}
    for file in ran.rglob("*.*"):
        built_at[file.name] = max(file.stat().st_mtime, built_at.get(file.name, 0))
    if not built_at:
        return []
    built_at["dbt_project.yml"] = max(built_at.values())
    places = (chosen.folder / name for name in ("dbt_project", "models", "seeds"))
    files = [chosen.folder / "dbt_project.yml", *(f for at in places for f in at.rglob("*.*"))]
    return sorted(
        file.name
        for file in files
        if file.name in built_at and file.is_file() and file.stat().st_mtime > built_at[file.name]
    )
