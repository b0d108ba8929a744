"""Running a build, with the files that a command was given."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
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
from pyscore.warehouse.connection import Connection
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
    with _opened(folder) as connection:
        return _project(folder, connection)


def loaded(folder: Folder) -> Plan:
    """A plan with nothing in it yet, which knows the loaded snapshots and their files."""
    if not folder.warehouse.exists():
        return Plan({}, Digests(folder.path))
    with folder.connect() as connection:
        return Plan(records.read(connection), Digests(folder.path))


def pending(folder: Folder) -> Plan:
    """What the next build would load from `dumps/`, and what it would say of the rest."""
    return _planned(folder, loaded(folder))


def _planned(folder: Folder, plan: Plan) -> Plan:
    with plan.digests:
        return plan.make(snapshots.stored(folder.dumps), Request())


def _opened(folder: Folder) -> AbstractContextManager[Connection | None]:
    """To write, so that it also waits for readers to let go."""
    return folder.connect(read_only=False) if folder.warehouse.exists() else nullcontext()


def _project(folder: Folder, connection: Connection | None) -> project.Project:
    chosen = project.choose(connection, folder.path, folder.say)
    old_project.upgrade(chosen, folder.say)
    return chosen


def _choose_builder(
    folder: Folder, options: Sequence[str], request: Request
) -> Callable[[Callable[[str], None]], None]:
    with _opened(folder) as connection:
        chosen = _project(folder, connection)
        # Any other option, such as --vars or --full-refresh, may affect every node.
        digest = chosen.digest(folder.path) if tuple(options) in ((), ONLY_LOADING) else ""
        invocation = dbt.Invocation(folder.warehouse, chosen.folder, options, request, digest)
        if connection and digest and not request.snapshots:
            plan = _planned(folder, Plan(records.read(connection), Digests(folder.path)))
            may_load = bool(plan.arrivals or plan.notices or not plan.sites)
            invocation = replace(invocation, may_load=may_load)
        if compiled.can_build(connection, digest):
            return partial(compiled.build, invocation)
        if connection and digest:
            left_out = selection.unaffected(connection, digest, may_load=invocation.may_load)
            invocation = replace(invocation, left_out=left_out)
    return partial(dbt.build, invocation)
