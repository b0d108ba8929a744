"""Whatever happens to a workspace, its tables end as in a fresh build of the same snapshots."""

import os
import shutil
import signal
import traceback
from itertools import count
from operator import methodcaller
from random import Random
from unittest import mock

import pytest

from pyscore import Workspace
from pyscore.dumps.inbox import Inbox
from pyscore.loading import filing
from pyscore.warehouse.archive import records
from pyscore.warehouse.archive import versions as stored
from pyscore.warehouse.building import batches, models
from pyscore.warehouse.building.hooks import Hooks
from tests.tables import derived_tables, differing

pytestmark = [
    pytest.mark.usefixtures("quick_dbt"),
    pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork"),
]

# Steps inside transactions, between them, and among the changes to `dumps/`.
PLACES_TO_DIE = [
    (stored.Incoming, "store", 3),
    (records, "erase", 1),
    (stored, "release", 1),
    (Inbox, "take_out", 1),
    (Inbox, "link", 1),
    (filing, "file_away", 1),
    (Hooks, "before_build", 1),
    (Hooks, "before_model", 12),
    (batches.Batch, "open", 20),
    (models, "record_progress", 18),
    (Hooks, "after_build", 1),
]


def killed(workspace, command, random):
    """Run `command` in a process of its own, which gets `kill -9` before or after some step."""
    owner, name, most = random.choice(PLACES_TO_DIE)
    fatal, is_after, calls = random.randrange(most), random.random() < 0.5, count()
    step = getattr(owner, name)

    def dying(*arguments, **options):
        is_fatal = next(calls) == fatal
        result = step(*arguments, **options) if is_after or not is_fatal else None
        return os.kill(os.getpid(), signal.SIGKILL) if is_fatal else result

    if not (child := os.fork()):
        try:
            with mock.patch.object(owner, name, dying):
                command(Workspace(workspace.path, quiet=True))
            os._exit(0)
        finally:
            traceback.print_exc()
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (0, -signal.SIGKILL)


def loaded(workspace):
    with workspace.connect() as connection:
        rows = connection.execute("select site, snapshot_date::varchar, len(tables) from snapshots")
        return {(site, day): tables for site, day, tables in rows.fetchall()}


def sizes(held):
    return {key: len(list(folder.iterdir())) for key, folder in held.items()}


@pytest.mark.parametrize("seed", range(int(os.environ.get("PYSCORE_TEST_SEEDS", 1))))
def test_adding_replacing_removing_deleting_and_killing(seed, versions, download, tmp_path):
    random, workspace = Random(seed), Workspace(tmp_path / "changed", quiet=True)
    held = {key: versions[key][0] for key in random.sample(sorted(versions), 5)}
    with mock.patch.multiple(batches, MAX_QUESTIONS=60, _BYTES_OF_EVENTS_A_QUESTION=10**8):
        workspace.add(*map(download, held.values()))
        workspace.build()
        for _ in range(6):
            key = random.choice(sorted(versions))
            after = held | {key: random.choice(versions[key])}
            files = download(after[key])
            if key in held and len(held) > 1 and random.random() < 0.6:
                del after[key]
                command = methodcaller("remove", *key)
            else:
                command = methodcaller("add", files, replace=key in held)
            killed(workspace, command, random) if random.random() < 0.5 else command(workspace)
            assert loaded(workspace) in (sizes(held), sizes(after))
            held = after if loaded(workspace) == sizes(after) else held

            chance = random.random()
            if chance < 0.3:
                gone = [workspace.dumps_path, *tmp_path.glob("download-*")]
                shutil.rmtree(random.choice(gone), ignore_errors=True)
            elif chance < 0.55:
                killed(workspace, Workspace.build, random)
            elif chance < 0.8:
                workspace.build()
        is_said_to_be_current = "build" not in next(iter(workspace.status().next_steps)).split()
        before = derived_tables(workspace.warehouse_path)
        workspace.build()

    fresh = Workspace(tmp_path / "fresh", quiet=True)
    fresh.register(*held.values())
    fresh.build()
    expected = derived_tables(fresh.warehouse_path)
    assert differing(derived_tables(workspace.warehouse_path), expected) == []
    assert not (is_said_to_be_current and differing(before, expected))
    assert len(expected["main.question_features"]) > 20
