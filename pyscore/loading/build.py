"""Running a build, with the files that a command was given."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial

from pyscore.dumps import snapshots
from pyscore.dumps.digests import Digests
from pyscore.dumps.inbox import Inbox
from pyscore.errors import PyscoreError
from pyscore.loading import filing, old_project
from pyscore.warehouse.archive import records
from pyscore.warehouse.archive.plan import Plan, Request
from pyscore.warehouse.building import compiled, dbt, project, selection
from pyscore.warehouse.folder import Folder

ONLY_LOADING = ("--select", "tag:loading")


def build(folder: Folder, options: Sequence[str] = (), request: Request | None = None) -> None:
    request = request or Request()
    with folder.changing():
        is_first = not folder.warehouse.exists()
        builder = _choose_builder(folder, options, request)
        try:
            builder(folder.say)
        except BaseException:
            with suppress(PyscoreError):
                if is_first and not loaded(folder).sites:
                    folder.warehouse.unlink(missing_ok=True)
            raise
        finally:
            # The warehouse has the rows by now, or it never will. `dumps/` only follows it.
            with suppress(PyscoreError, OSError):
                filing.file_away(Inbox(folder.path, folder.say), loaded(folder), request)


def choose_project(folder: Folder) -> project.Project:
    """It opens the warehouse to write, so it also waits for readers to let go."""
    is_there = folder.warehouse.exists()
    with folder.connect(read_only=False) if is_there else nullcontext() as connection:
        chosen = project.choose(connection, folder.path, folder.say)
    old_project.upgrade(chosen, folder.say)
    return chosen


def loaded(folder: Folder) -> Plan:
    """A plan with nothing in it yet, which knows the loaded snapshots and their files."""
    if not folder.warehouse.exists():
        return Plan({}, Digests(folder.path))
    with folder.connect() as connection:
        return Plan(records.read(connection), Digests(folder.path))


def pending(folder: Folder) -> Plan:
    """What the next build would load from `dumps/`, and what it would say of the rest."""
    plan = loaded(folder)
    with plan.digests:
        return plan.make(snapshots.stored(folder.dumps), Request())


def _choose_builder(
    folder: Folder, options: Sequence[str], request: Request
) -> Callable[[Callable[[str], None]], None]:
    chosen = choose_project(folder)
    # Any other option, such as --vars or --full-refresh, may affect every node.
    digest = chosen.digest(folder.path) if tuple(options) in ((), ONLY_LOADING) else ""
    invocation = dbt.Invocation(folder.warehouse, chosen.folder, options, request, digest)
    is_compiled = compiled.can_build(None, digest)
    if digest and folder.warehouse.exists():
        plan = None if request.snapshots else pending(folder)
        may_load = plan is None or bool(plan.arrivals or plan.notices or not plan.sites)
        with folder.connect() as connection:
            is_compiled = compiled.can_build(connection, digest)
            left_out = selection.unaffected(connection, digest, may_load=may_load)
        invocation = replace(invocation, may_load=may_load, left_out=left_out)
    return partial(compiled.build if is_compiled else dbt.build, invocation)
