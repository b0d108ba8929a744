"""Where the dbt project and the ready analyses are."""

import shutil
from collections.abc import Collection
from pathlib import Path

from pyscore.errors import PyscoreError

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries them inside the package; a checkout has them beside it.
BUNDLE = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parent

_PARTS = ("dbt_project.yml", "profiles.yml", "dbt_project", "sql")


def copy_project(folder: Path) -> None:
    """Copy them into `folder`, which must hold none of them yet."""
    if taken := [part for part in _PARTS if (folder / part).exists()]:
        raise PyscoreError(
            f"{folder} already has {', '.join(taken)}. Nothing was copied. Name a new folder."
        )
    for part in _PARTS:
        copy_part(part, folder)


def copy_part(part: str, folder: Path, skipped: Collection[str] = ()) -> None:
    for file in filter(Path.is_file, [BUNDLE / part, *(BUNDLE / part).rglob("*")]):
        if file.relative_to(BUNDLE).as_posix() not in skipped:
            copy = folder / file.relative_to(BUNDLE)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)  # Not its mode: an installed package may be read-only.
