"""Leaves one row for each id among the rows that a snapshot's files gave for a table."""

from pyscore.errors import PyscoreError
from pyscore.warehouse.archive.reading import PartRead
from pyscore.warehouse.archive.records import Load
from pyscore.warehouse.archive.versions import Incoming, shown

# Two posts were invented for the dumps of 2025.
_INVENTED = "post_id in (1000000001, 1000000010) and coalesce(owner_user_id, -1) = -1"
_SUMS = """
    [
        count(*), sum(post_id), sum(score * post_id::hugeint), count(closed_date),
        count(deletion_date)
    ]::varchar,
    sum(view_count)::bigint
"""


def add_stored_rows(incoming: Incoming, parts: list[PartRead], stored: Load) -> None:
    """Merge what is loaded as if it were one more file: after API pages if it is a dump."""
    number = max(part.number for part in parts) + 1 if stored.is_dump else -1
    incoming.insert(
        f"""
        select * exclude (shown_in) replace (
            {incoming.load_id} as load_id, {number} as part, null::bigint as position
        )
        from ({shown([stored])})
        """
    )
    part = PartRead(number, stored.label, stored.supplied, files=[])
    part.is_dump, part.lists_deletions = stored.is_dump, stored.lists_deletions
    part.fetched_at = stored.fetched_at
    parts.append(part)


def attach_question_tags(posts: Incoming) -> None:
    posts.connection.execute(
        f"""
        update {posts.relation} set tags = listed.tag_list, line_hash = null
        from (
            select id, list(tag order by place) as tag_list
            from question_tags
            where tag is not null
            group by all
        ) as listed
        where load_id = {posts.load_id} and post_id = listed.id;
        drop table question_tags
        """
    )


def finish(incoming: Incoming, parts: list[PartRead], *, has_dump: bool) -> Load:
    table, connection = incoming.table, incoming.connection
    supplied = [name for name in table.types if any(name in part.columns for part in parts)]
    if table.name == "posts":
        connection.execute(f"delete from {incoming.rows} and {_INVENTED}")
    times = ", ".join(table.times(supplied)) or "null::timestamp"
    [(count, ids, first_id, newest_at)] = connection.execute(
        f"""
        select count(*), count(distinct {table.key}), min({table.key}), max(greatest({times}))
        from {incoming.rows}
        """
    ).fetchall()
    if count > ids:
        _merge_repeats(incoming, parts, has_dump)
    sums = f"select {_SUMS} from {incoming.rows}" if table.name == "posts" else "select '', null"
    [(summary, views)] = connection.execute(sums).fetchall()
    fetches = [part.fetched_at for part in parts if part.fetched_at]
    return Load(
        load_id=incoming.load_id,
        table_name=table.name,
        label=parts[0].label,
        declared=list(table.types),
        supplied=supplied,
        row_count=ids,
        first_id=first_id,
        newest_at=newest_at,
        is_dump=any(part.is_dump for part in parts),
        lists_deletions=any(part.lists_deletions for part in parts),
        fetched_at=max(fetches) if len(fetches) == len(parts) else None,
        summary=summary,
        views=views,
        digests=[],
    )


def _merge_repeats(incoming: Incoming, parts: list[PartRead], has_dump: bool) -> None:
    """Exports overlap and API pages shift, so the rows of an id are merged, the later winning."""
    table, connection = incoming.table, incoming.connection
    key, text = table.key, table.long_text
    connection.execute(
        f"""
        create temp table repeats as from {incoming.rows}
        and {key} in (select {key} from {incoming.rows} group by all having count(*) > 1)
        """
    )
    if has_dump:
        _refuse_disagreement(incoming, parts)
    if len(parts) > 1 and "creation_date" in table.types:
        _refuse_two_sites(incoming, parts)

    def last(value: str, column: str) -> str:
        numbers = [part.number for part in parts if column in part.columns]
        condition = f"list_contains({numbers}, part) and {table.supplies[column]}"
        return f"arg_max_null({value}, (part, position)) filter (where {condition})"

    values = [f"{last(name, name)} as {name}" for name in table.types if name not in (key, text)]
    rows = "repeats"
    if text:
        # A text that is stored already has been left out, and still counts as supplied.
        rows = f"""(
            select * replace (if(text_in is null, {text}, 'stored') as {text}), {text} as own_text
            from repeats
        )"""
        values += [f"{last('own_text', text)} as {text}"]
        values += [f"{last(name, text)} as {name}" for name in ("text_hash", "text_in")]
    connection.execute(
        f"""
        delete from {incoming.rows} and {key} in (select {key} from repeats);
        insert into {incoming.relation} by name
        select load_id, site, {key}, {", ".join(values)} from {rows} group by load_id, site, {key};
        drop table repeats
        """
    )


def _refuse_disagreement(incoming: Incoming, parts: list[PartRead]) -> None:
    """Within one file of a dump, the rows of an id must agree."""
    key, columns = incoming.table.key, ", ".join(incoming.table.types)
    for number, repeated in incoming.connection.execute(
        f"""
        select part, {key} from repeats
        group by all
        having count(distinct ({columns}, text_hash)) > 1
        order by all
        limit 1
        """
    ).fetchall():
        [label] = (part.label for part in parts if part.number == number)
        raise PyscoreError(
            f"{label}: the row with the id {repeated} comes twice, with other values. "
            "Delete one of them, or fetch the file again."
        )


def _refuse_two_sites(incoming: Incoming, parts: list[PartRead]) -> None:
    for first, last, differing, shared in incoming.connection.execute(
        f"""
        select first_part, last_part, count(*) filter (where differs) as differing, count(*)
        from (
            select
                min(part) as first_part,
                max(part) as last_part,
                epoch(max(creation_date) - min(creation_date)) > 86400 as differs
            from repeats
            group by {incoming.table.key}
            having first_part < last_part
        )
        group by first_part, last_part
        having differing > count(*) / 2
        order by all
        limit 1
        """
    ).fetchall():
        labels = " and ".join(part.label for part in parts if part.number in (first, last))
        raise PyscoreError(
            f"{labels} are not the {incoming.table.name} of one site: {differing:,} of the "
            f"{shared:,} ids that they share differ in creation time by more than a day. "
            "Add them apart, each with its own --site."
        )
