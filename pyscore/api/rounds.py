"""A round: all that keeps a site fresh, within one share of the day's quota."""

from collections.abc import Iterator

from pyscore.api import NEWEST, fetched, learning, notes, seconds_of
from pyscore.api.client import KEY_VARIABLE, PAGE_SIZE, Client, Page, ids_on, times_on
from pyscore.api.fetching import Visit, today
from pyscore.errors import PyscoreError
from pyscore.registry.registry import Registry
from pyscore.scoring.predictions import predict
from pyscore.warehouse.folder import Folder

MAX_NEW = 2_500
# Each build reads all of the day's pages again, so a round adds only so many.
MAX_RECHECKED = 500
OTHERS_AN_HOUR = 600
_CALLS_A_PAGE = 4  # a page of questions, and about three of their comments and answers


def refresh(
    registry: Registry, site: str, every: str | float, host: str | None, base_url: str | None
) -> None:
    folder, seconds = registry.folder, seconds_of(every)
    with folder.changing():
        visit = Visit(folder, site, host, base_url)
        site, client, file = visit.site, visit.client, folder.path / ".api-rounds"
        if not client.quota.remaining():
            raise PyscoreError(
                "Today's API quota is used up, so nothing was fetched. Rounds go on after midnight "
                f"(UTC). A key in ${KEY_VARIABLE} gives 10,000 calls a day in place of 300."
            )
        noted = notes.read(file)
        turn, caught_up_at = noted.get(f"{site}/rounds", 0), noted.get(f"{site}/caught up at")

        visit.gather(_new_pages(client, seconds, caught_up_at))
        if not visit.question_ids:
            raise visit.failure or visit.no_questions()
        if not visit.failure:
            noted[f"{site}/caught up at"] = max(times_on(visit.pages), default=0)
            client.budget = client.quota.share(seconds, client.calls)
            visit.recheck(_due(folder, visit, client.budget - client.calls, seconds, turn))
        visit.look_further(is_every_newest=True, turn=turn)
        visit.load()
        notes.write(file, noted | {f"{site}/rounds": turn + 1})

        try:
            learning.keep_up(registry, site)
            learning.start(registry, site)
        finally:
            # If training fails, the saved models still score what is new.
            with folder.connect() as connection:
                has_model = fetched.has_model(connection, site)
            if has_model:
                predict(registry, site)
    visit.raise_failure()
    folder.say(
        f"{site}: {len(visit.question_ids):,} questions in {client.calls:,} calls; "
        f"{client.quota.remaining():,} calls are left today."
    )


def _new_pages(client: Client, every: float, caught_up_at: int | None) -> Iterator[Page]:
    """Back to where the last whole round began, so that a failed or missed one leaves no gap."""
    for page in client.newest(NEWEST if caught_up_at is None else MAX_NEW):
        yield page
        share = client.quota.share(every, client.calls)
        if caught_up_at is None:
            is_enough = (client.calls + 1) * _CALLS_A_PAGE > share
        else:
            # A question that is skipped is never asked for again, so these may borrow calls.
            is_enough = client.calls >= max(share, client.quota.remaining() // 10)
            is_enough |= min(times_on([page]), default=0) <= caught_up_at
        if is_enough:
            return


def _due(folder: Folder, visit: Visit, spare: int, every: float, turn: int) -> list[int]:
    """With too few calls for both, rechecks take turns with comments and askers."""
    pages = spare // _CALLS_A_PAGE or int(spare > 0 and turn % _CALLS_A_PAGE == 1)
    if pages <= 0 or not folder.warehouse.exists():
        return []
    limit = min(pages * PAGE_SIZE, MAX_RECHECKED * max(1, int(every // 600)))
    others = max(PAGE_SIZE, int(OTHERS_AN_HOUR * every / 3_600))
    with folder.connect() as connection:
        just_seen = ids_on(visit.pages)
        return fetched.due_in_round(connection, visit.site, today(), just_seen, limit, others)
