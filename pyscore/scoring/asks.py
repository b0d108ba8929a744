"""A new question as a row of `int_asks`: on which site, when, and as of which snapshot."""

from datetime import datetime
from typing import Any

from pyscore.errors import PyscoreError
from pyscore.scoring.new_questions import NewQuestion

Snapshot = dict[str, Any]  # a row of `int_coverage`, with `host` and `has_titles`


class Asks:
    def __init__(self, snapshots: list[Snapshot], default_site: str | None, now: datetime) -> None:
        self._now = now
        self._snapshots: dict[str, list[Snapshot]] = {}
        for snapshot in snapshots:
            self._snapshots.setdefault(snapshot["site"], []).append(snapshot)
        sites = list(self._snapshots)
        self._default_site = default_site or (sites[0] if len(sites) == 1 else None)
        self._other_names = {
            name.lower(): snapshot["site"]
            for field in ("host", "site")
            for snapshot in snapshots
            if (name := snapshot[field])
        }

    def row(self, question: NewQuestion) -> dict[str, Any]:
        site = self._site(question)
        snapshot = self._snapshot(site, question.asked_at)
        for fields, is_learned in (
            (("title",), snapshot["has_titles"]),
            (("body", "body_markdown"), snapshot["has_bodies"]),
        ):
            if is_learned and question.given.isdisjoint(fields):
                raise PyscoreError(
                    f"{question.place}: there is no `{'` or `'.join(fields)}`. "
                    "Give it, as null if it is not known."
                )
        # As in training, what a site's dumps lack is unknown rather than empty.
        is_empty = question.body == "" and (question.body_markdown or not snapshot["has_bodies"])
        return {
            "site": site,
            "asked_at": question.asked_at or self._now,
            "snapshot_date": snapshot["snapshot_date"],
            "owner_user_id": question.owner_user_id,
            "title": question.title,
            "body": None if is_empty else question.body,
            "body_markdown": question.body_markdown,
            "tags": question.tags or ([] if snapshot["has_tags"] else None),
            "text_source": "first_seen",
        }

    def _site(self, question: NewQuestion) -> str:
        name = (question.site or self._default_site or "").strip()
        if name in self._snapshots:
            return name
        if site := self._other_names.get(name.lower()):
            return str(site)
        cause = f"the warehouse has no site {name!r}" if name else "no site is named"
        raise PyscoreError(f"{question.place}: {cause}. Give one of: {', '.join(self._snapshots)}.")

    def _snapshot(self, site: str, asked_at: datetime | None) -> Snapshot:
        """The first that could show the question, else the latest whole one, else the latest."""
        snapshots = self._snapshots[site]
        for snapshot in snapshots if asked_at else []:
            if snapshot["moment"] >= asked_at:
                return snapshot
        return next((each for each in reversed(snapshots) if each["is_whole"]), snapshots[-1])
