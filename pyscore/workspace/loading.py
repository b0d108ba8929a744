"""Adding and removing snapshots, and building the warehouse."""

import datetime
from pathlib import Path

from pyscore.workspace.base import WorkspaceBase

Day = str | datetime.date


class Loading(WorkspaceBase):
    def add(
        self,
        *paths: str | Path,
        site: str | None = None,
        date: Day | None = None,
        whole: bool | None = None,
        replace: bool = False,
    ) -> None:
        """Load the tables of archives, folders or files, and link them into the workspace.

        A path may be one snapshot, a site's folder of dated folders, or a folder of sites.
        `whole` says whether a question that is absent from the files was deleted. `replace` lets
        them take the place of a loaded snapshot of their date. If anything is refused, the
        workspace stays as it was. `build` then brings labels and features up to date.
        """
        from pyscore.loading import build, changes
        from pyscore.warehouse.archive.plan import Request

        request = Request(changes.find(paths, site, date, whole), replace)
        build.build(self._folder, build.ONLY_LOADING, request)

    def register(
        self,
        *paths: str | Path,
        site: str | None = None,
        date: Day | None = None,
        whole: bool | None = None,
    ) -> None:
        """Link files into the workspace as `add` does, and leave the loading to the next build."""
        from pyscore.loading import changes

        changes.register(self._folder, changes.find(paths, site, date, whole))

    def build(self, *dbt_options: str) -> None:
        """Load what is new in `dumps/`, and bring the tables that depend on it up to date."""
        from pyscore.loading import build

        build.build(self._folder, dbt_options)

    def remove(self, site: str, date: Day | None = None) -> None:
        """Drop a snapshot, or with no date every snapshot of a site, and build without it."""
        from pyscore.loading import changes

        changes.remove(self._folder, site, date)

    def pending(self) -> list[str]:
        """The snapshots that the next build would load, as `site/date`."""
        from pyscore.loading import build

        return sorted({each.snapshot.label for each in build.pending(self._folder).arrivals})
