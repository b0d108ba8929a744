"""Whether a query keeps to rows from before the moment of asking.

A question's score can be rebuilt from its votes without reading Score. So the rows of a staging
table carry a fault until a condition puts their time before the asking, and so does whatever mixes
one question with the others.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

from sqlglot import exp

from pyscore.audit.reads import Read, Reads
from pyscore.audit.scope import Scope, Source

ANY_TIME = "(rows of any time)"

_TIMES = {"creation_date", "date", "closed_date", "deletion_date", "checked_at", "moment"}
_LOOKS_AHEAD = (exp.Lead, exp.Ntile, exp.PercentRank, exp.CumeDist)

Reader = Callable[[exp.Expr], Reads]


def any_time(table: str) -> Reads:
    time = "creation_date + interval 1 day <=" if table == "votes" else "<its time> <"
    fault = f"is read with its rows from after the asking; join it on `{time} asked_at`"
    return frozenset({Read(table, ANY_TIME, fault, is_value=False)})


def is_post_id(reads: Reads) -> bool:
    return any(read.is_value and read.column == "post_id" for read in reads)


def links_posts(reads: Reads) -> bool:
    """Whether a mere list of these values tells of other posts: that they exist."""
    return any(read.is_value and read.column in ("parent_id", "owner_user_id") for read in reads)


def limit_sources(scope: Scope, conditions: list[exp.Expr], read: Reader) -> bool:
    """Lift the fault from each source that `conditions` limit in time.

    Sets `scope.is_by_post`, and returns whether a post still meets other posts of any time.
    """
    terms = [term for condition in conditions for term in _terms(condition)]
    for early, late in (pair for term in terms for pair in _orderings(term)):
        is_plain = not early.find(exp.Sub, exp.Query) and not late.find(exp.Query)
        if is_plain and _is_time(read(early)) and _is_asking(read(late)):
            for source in _sources(early, scope):
                _limit(source, _is_after_votes(early, late, read))
                if source not in _sources(late, scope):
                    source.relation = replace(source.relation, is_by_post=False)

    free = [source for source in scope.sources if source.relation.is_by_post]
    for term in terms:
        sides = [term.this, term.expression] if isinstance(term, exp.EQ) else []
        if sides and all(isinstance(side, exp.Column) and is_post_id(read(side)) for side in sides):
            tied = [source for side in sides for source in _sources(side, scope)]
            if len(tied) == 1:  # to the outer query's post
                tied[0].relation = replace(tied[0].relation, is_by_post=False)
            later = max(tied, key=scope.sources.index, default=None)
            free = [source for source in free if source is not later]
    free = [
        source
        for source in free
        if not any(is_post_id(source.relation.column(name)) for name in source.merged)
    ]
    scope.is_by_post = any(source.relation.is_by_post for source in scope.sources)
    return len(free) > 1


def looks_back(windows: list[exp.Window], read: Reader) -> bool:
    """Whether a window, given with those that it names, stays within its post or its past."""
    if any(
        is_post_id(read(key)) for each in windows for key in each.args.get("partition_by") or []
    ):
        return True
    order = next((each.args["order"] for each in windows if each.args.get("order")), None)
    frames = [each.args["spec"].sql().lower() for each in windows if each.args.get("spec")]
    return (
        order is not None
        and _is_time(read(order.expressions[0].this))
        and not order.expressions[0].args.get("desc")
        and not any("following" in frame for frame in frames)
        and not windows[0].find(*_LOOKS_AHEAD)
    )


def _terms(condition: exp.Expr) -> Iterator[exp.Expr]:
    condition = condition.unnest()
    if isinstance(condition, exp.And):
        yield from _terms(condition.left)
        yield from _terms(condition.right)
    else:
        yield condition


def _orderings(term: exp.Expr) -> Iterator[tuple[exp.Expr, exp.Expr]]:
    if isinstance(term, exp.LT | exp.LTE):
        yield term.left, term.right
    elif isinstance(term, exp.GT | exp.GTE):
        yield term.right, term.left
    elif isinstance(term, exp.Between):
        yield term.this, term.args["high"]


def _sources(expression: exp.Expr, scope: Scope) -> list[Source]:
    return [each for column in expression.find_all(exp.Column) for each in scope.holders(column)]


def _is_time(reads: Reads) -> bool:
    return any(read.is_value and read.column in _TIMES for read in reads)


def _is_asking(reads: Reads) -> bool:
    values = {(read.table, read.column, read.is_delayed) for read in reads if read.is_value}
    return values == {("posts", "creation_date", False)}


def _is_after_votes(early: exp.Expr, late: exp.Expr, read: Reader) -> bool:
    """A vote is stamped at midnight, so `creation_date < asked_at` lets in the rest of that day."""
    is_strict = isinstance(early.parent, exp.LT | exp.GT)
    is_moved_back = late.find(exp.Sub) or (is_strict and not isinstance(late, exp.Column))
    return bool(is_moved_back) or not any(
        each.table == "votes" and each.is_value and not each.is_delayed for each in read(early)
    )


def _limit(source: Source, with_votes: bool) -> None:
    def is_lifted(read: Read) -> bool:
        return read.column == ANY_TIME and (with_votes or read.table != "votes")

    source.relation = source.relation.mapped(
        lambda reads: frozenset(read for read in reads if not is_lifted(read))
    )
