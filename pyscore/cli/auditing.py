"""Commands: checking that no feature reads the future."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from pyscore.cli.options import workspace_option
from pyscore.errors import PyscoreError
from pyscore.formatting.terminal import inert
from pyscore.workspace import Workspace

if TYPE_CHECKING:
    from pyscore.audit import Audit, Line

_NAMED_FEATURES = 5


@click.command()
@click.argument("column", required=False)
@workspace_option
def audit(column: str | None, workspace: Workspace) -> None:
    """Check that no feature reads the future, or print the lineage of COLUMN.

    Follows the SQL of the last build from each feature down to the dumps' columns, through values,
    filters and joins. Fails on a leak, and on SQL that it cannot follow.
    """
    result = workspace.audit(column)
    for line in (*(_lineage(result) if column else ()), *_exceptions(result), *_leaks(result)):
        click.echo(inert(line))
    total = len(result.features)
    if not result.passed:
        raise PyscoreError(
            f"{len({line.feature for line in result.leaks})} of {total} columns may read the "
            "future. Build them on int_asks, question_text and int_asker_history, or take their "
            "model out of `feature_models`; then run `pyscore build`."
        )
    click.echo(f"Passed: no leak in {total} column{'s' * (total != 1)}, as last built.")


def _lineage(result: Audit) -> Iterator[str]:
    for feature in result.features:
        lines = [line for line in result.lines if line.feature == feature and line.column]
        values = [line for line in lines if line.role == "value"]
        conditions: dict[str, set[str]] = defaultdict(set)
        for line in lines:
            if line.role == "condition":
                conditions[line.table].add(line.column)
        yield feature
        yield "  Its value reads:" if values else "  Its value reads no column."
        yield from (f"    {line.source} {_route(line)}" for line in values)
        yield from ["  Filters, joins and windows also read:"] if conditions else []
        yield from (f"    {table}: {', '.join(sorted(each))}" for table, each in conditions.items())


def _exceptions(result: Audit) -> Iterator[str]:
    declared: dict[str, set[str]] = defaultdict(set)
    for line in result.lines:
        if line.verdict == "declared":
            declared[line.reason].add(line.source if line.column else "rows of any time")
    yield from ["Declared exceptions:"] if declared else []
    for reason, sources in sorted(declared.items()):
        model, _, why = reason.partition(": ")
        yield f"  {model} reads {', '.join(sorted(sources))}\n    {why}"


def _leaks(result: Audit) -> Iterator[str]:
    causes: dict[tuple[str, str], list[Line]] = defaultdict(list)
    for line in result.leaks:
        causes[line.source, line.reason].append(line)
    for (source, reason), lines in causes.items():
        named = ", ".join(line.feature for line in lines[:_NAMED_FEATURES])
        others = len(lines) - _NAMED_FEATURES
        yield f"LEAK: {source} {reason}."
        yield f"  in {named}" + f" and {others} more" * (others > 0)
        yield f"  as a {lines[0].role} {_route(lines[0])}"


def _route(line: Line) -> str:
    return f"through {' > '.join(line.through)}" if line.through else "itself"
