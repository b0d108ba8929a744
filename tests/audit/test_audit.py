"""Leaks of many kinds are planted as feature models, beside sound models that look like them."""

import json
import os
import shutil

import pytest

from pyscore import PyscoreError, Workspace
from pyscore.bundle import BUNDLE

ASKS = "intermediate.int_asks"
OWN_POST = f"{ASKS} q join staging.stg_posts p on p.site = q.site and p.post_id = q.question_id"
COMMENTS = f"{ASKS} q left join comments c on c.site = q.site and c.post_id = q.question_id"
VOTES = f"{ASKS} q left join votes v on v.site = q.site and v.post_id = q.question_id"
SAME_OWNER = "e.site = q.site and e.owner_user_id = q.owner_user_id"


def feature(value, source=f"{ASKS} q", before=""):
    return f"{before} select q.site, q.question_id, {value} as x from {source}"


def counted(source, condition):
    return feature("count(*)", f"{source} and {condition} group by all")


def over_labels(value, rest=""):
    return feature(value, f"question_labels q {rest}")


# Each with what the audit must name.
LEAKS = {
    "label": (over_labels("q.is_closed::int"), "question_labels.is_closed"),
    "fitness": (over_labels("1", "where is_fit_for_deleted"), "question_labels.is_fit_for_deleted"),
    "last_state": ("select site, post_id as question_id, score as x from posts", "posts.score"),
    "later_moment": (
        feature("max(up_votes)", "question_moments q group by all"),
        "question_moments.up_votes",
    ),
    "observed": (
        feature("score", "intermediate.int_observed_counts q"),
        "int_observed_counts.score",
    ),
    "last_title": (
        "select site, post_id as question_id, length(title) as x from posts",
        "posts.title",
    ),
    "last_seen": (
        "select site, post_id as question_id, year(last_seen_on) as x from posts",
        "posts.last_seen_on",
    ),
    "reputation": (
        feature("u.reputation", f"{ASKS} q join users u on u.user_id = q.owner_user_id"),
        "users.reputation",
    ),
    "text_source": (
        feature("(text_source = 'history')::int", "question_text q"),
        "int_first_sightings.text_source",
    ),
    "first_seen": (feature("year(snapshot_date)"), "posts.snapshot_date"),
    "staged": (feature("p.answer_count", OWN_POST), "posts.answer_count"),
    "undeclared_closure": (
        feature("(closed_at is null)::int", "intermediate.int_question_states q"),
        "posts.closed_date",
    ),
    "filter": (feature("1", f"{OWN_POST} where p.score < 0"), "posts.score"),
    "join": (feature("1", f"{OWN_POST} and p.view_count > 9"), "posts.view_count"),
    "using": (
        feature("1", "question_labels q join (select 0 as score) using (score)"),
        "question_labels.score",
    ),
    "natural_join": (over_labels("1", "natural join (select 0 as score)"), "question_labels.score"),
    "anti_join": (
        feature(
            "1", f"{ASKS} q anti join (from question_labels where is_closed) using (question_id)"
        ),
        "question_labels.is_closed",
    ),
    "having": (over_labels("1", "group by all having max(score) > 0"), "question_labels.score"),
    "qualify": (
        over_labels("1", "qualify row_number() over (order by score) < 9"),
        "question_labels.score",
    ),
    "limit": (over_labels("1", "order by score limit 9"), "question_labels.score"),
    "named_window": (
        over_labels(
            "rank() over b", "window a as (partition by score), b as (a order by asked_at)"
        ),
        "question_labels.score",
    ),
    "aggregate_filter": (
        over_labels("count(*) filter (where score < 0)", "group by 1, 2"),
        "question_labels.score",
    ),
    "grouping_key": (
        feature(
            "count(*)", "(select site, question_id, score from question_labels group by 1, 2, 3) q"
        )
        + " group by all",
        "question_labels.score",
    ),
    "exists": (
        feature("(exists (from posts p where p.post_id = q.question_id and p.score < 0))::int"),
        "posts.score",
    ),
    "in_subquery": (
        feature("(question_id in (select post_id from posts where score < 0))::int"),
        "posts.score",
    ),
    "union_by_name": (
        "select site, question_id, x from (select site, question_id, 1 as x, 2 as y from "
        f"{ASKS} union all by name select site, question_id, 1 as y, score as x "
        "from question_labels)",
        "question_labels.score",
    ),
    "except": (
        feature("1") + " except " + over_labels("q.score"),
        "question_labels.score",
    ),
    "renamed": (
        feature(
            "words", "a q", "with a as (select * rename (score as words) from question_labels)"
        ),
        "question_labels.score",
    ),
    "replaced": (
        feature(
            "owner_user_id", "(select * replace (score as owner_user_id) from question_labels) q"
        ),
        "question_labels.score",
    ),
    "column_list": (
        feature(
            "n", "a q", "with a(site, question_id, n) as (select site, post_id, score from posts)"
        ),
        "posts.score",
    ),
    "cte_shadows_a_table": (
        feature(
            "n",
            "question_text q",
            "with question_text as (select *, score as n from question_labels)",
        ),
        "question_labels.score",
    ),
    "lateral_alias": (
        feature("b", "(select *, score as a, a + 1 as b from question_labels) q"),
        "question_labels.score",
    ),
    "lambda": (
        over_labels("list_transform([1], lambda n: n + score)[1]"),
        "question_labels.score",
    ),
    "unnested_count": (
        feature("1", "(select *, unnest(range(score)) from question_labels) q"),
        "question_labels.score",
    ),
    "whole_row": (over_labels("length(q::varchar)"), "question_labels.score"),
    "own_votes": (counted(VOTES, "v.vote_type_id = 3"), "votes"),
    "votes_of_the_same_day": (counted(VOTES, "v.creation_date < q.asked_at"), "votes"),
    "later_comments": (counted(COMMENTS, "c.creation_date > q.asked_at"), "comments"),
    "first_week": (counted(COMMENTS, "c.creation_date < q.asked_at + interval 7 day"), "comments"),
    "either_or": (counted(COMMENTS, "(c.creation_date < q.asked_at or c.post_id > 0)"), "comments"),
    "own_answers": (
        counted(f"{ASKS} q left join posts a on a.parent_id = q.question_id", "true"),
        "posts",
    ),
    "own_events": (
        counted(
            f"{ASKS} q join intermediate.int_post_events e on e.post_id = q.question_id",
            "e.kind = 'closed'",
        ),
        "post_history",
    ),
    "was_answered": (
        feature(
            "1",
            f"{ASKS} q join (select distinct parent_id as question_id from posts) "
            "using (question_id)",
        ),
        "posts",
    ),
    "limit_on_something_else": (
        counted(COMMENTS, "(select min(creation_date) from users) < q.asked_at"),
        "comments",
    ),
    "sightings": (counted(OWN_POST, "true"), "posts"),
    "all_of_the_askers": (counted(f"{ASKS} q join {ASKS} e on {SAME_OWNER}", "true"), "posts"),
    "asks_again": (
        feature(f"(exists (from {ASKS} e where {SAME_OWNER} and e.asked_at > q.asked_at))::int"),
        "posts",
    ),
    "whole_partition": (feature("count(*) over (partition by owner_user_id)"), "posts"),
    "next_question": (feature("lead(length(title)) over (order by asked_at)"), "posts"),
    "site_average": (feature(f"length(title) / (select avg(length(title)) from {ASKS})"), "posts"),
}

UNRESOLVED = {
    "raw_table": "select site, post_id as question_id, score as x from raw.raw_posts",
    "table_function": feature("1", "query_table('question_labels') q"),
    "macro": feature("score_of(question_id)"),
    "shadowed_function": feature("cbrt(question_id)"),
    "columns_pattern": "select site, question_id, columns('^sco') from question_labels",
    "dot_call": over_labels("score.abs()"),
    "position": over_labels("#13"),
    "clock": feature("date_diff('day', asked_at, now())"),
    "pivot": "from (select site, question_id, score from question_labels) "
    "pivot (count(*) for score in (0 as x))",
}

SOUND = {
    "title_length": feature("length(title)", "question_text q"),
    "hour": over_labels("hour(asked_at)"),
    "hour_of_post": "select site, post_id as question_id, hour(creation_date) as x from posts "
    "where post_type_id = 1",
    "unused_score": feature("hour(asked_at)", "a q", "with a as (from question_labels)"),
    "account_age": feature(
        "date_diff('day', u.creation_date, q.asked_at)",
        "question_labels q left join users u on u.site = q.site and u.user_id = q.owner_user_id",
    ),
    "ratio": feature(
        "m.previous_answers / length(q.body)",
        "question_text q join meta_features m using (site, question_id)",
    ),
    "longest_tag": feature(
        "max(length(tag))", "question_text q, unnest(tags) t(tag) group by 1, 2"
    ),
    "terms": feature("sum(term_count)", "question_terms q group by all"),
    "own_terms": feature(
        "(select count(*) from question_terms t where t.question_id = q.question_id)"
    ),
    "earlier_badges": counted(
        f"{ASKS} q left join badges b on b.site = q.site and b.user_id = q.owner_user_id",
        "b.date between q.asked_at - interval 30 day and q.asked_at",
    ),
    "earlier_votes": counted(VOTES, "v.creation_date + interval 1 day <= q.asked_at"),
    "earlier_events": counted(
        f"{ASKS} q left join intermediate.int_user_events e on e.user_id = q.owner_user_id",
        "e.kind = 'closed' and e.known_at < q.asked_at and e.seen_on <= q.snapshot_date",
    ),
    "earlier_questions": feature(
        f"(select count(*) from {ASKS} e where {SAME_OWNER} and e.asked_at < q.asked_at)"
    ),
    "previous_question": feature(
        "length(e.title)",
        f"{ASKS} q asof left join {ASKS} e on {SAME_OWNER} and q.asked_at > e.asked_at",
    ),
    "running_count": feature("row_number() over (partition by owner_user_id order by asked_at)"),
    "union_by_name": "select site, question_id, x from (select site, question_id, 1 as x, "
    "score as y from question_labels union all by name select site, question_id, score as y, "
    "2 as x from question_labels)",
}

DECLARING = {
    "score": (feature("p.score", OWN_POST), "posts.score"),
    "closed_date": (
        "select site, post_id as question_id, year(closed_date) as x from posts",
        "posts.closed_date",
    ),
}


@pytest.fixture(scope="module")
def leaks(north, tmp_path_factory):
    """What the audit says of each planted model. They go in as a build would leave them."""
    workspace = Workspace(tmp_path_factory.mktemp("planted"))
    shutil.copy(north.warehouse_path, workspace.warehouse_path)
    planted = {
        **{f"leak_{name}": sql for name, (sql, _) in LEAKS.items()},
        **{f"unresolved_{name}": sql for name, sql in UNRESOLVED.items()},
        **{f"sound_{name}": sql for name, sql in SOUND.items()},
        **{f"declaring_{name}": sql for name, (sql, _) in DECLARING.items()},
    }
    claims = {
        "limits_time": "trust me",
        "reads_snapshot_time": dict.fromkeys(DECLARING, "trust me"),
    }
    with workspace.connect(read_only=False) as connection:
        for macro in ("score_of", "cbrt"):
            connection.execute(
                f"create macro {macro}(id) as (select max(score) from posts where post_id = id)"
            )
        for name, sql in planted.items():
            connection.execute(f"create view {name} as {sql}")
            connection.execute(
                "insert into build.models (name, relation, sql, meta) values (?, ?, ?, ?)",
                [name, f"main.{name}", sql, json.dumps(claims if "declaring" in name else {})],
            )
        connection.execute(
            "update build.models set meta = ? where name = 'question_features'",
            [json.dumps({"feature_models": list(planted)})],
        )
    found = {name: {} for name in planted}
    for line in workspace.audit().leaks:
        found[line.feature.partition(".")[0]][line.source] = line.reason
    return found


def test_every_shipped_feature_and_text_input_passes(north):
    result = north.audit()
    assert result.leaks == []
    with north.connect() as connection:
        columns = connection.sql("from question_features").columns
    features = set(columns[columns.index("is_owner_unknown") :])
    assert {name.partition(".")[2] for name in result.features} > features
    assert {"question_text.body", "question_terms.term"} < set(result.features)


@pytest.mark.parametrize("name", LEAKS)
def test_a_planted_leak_is_caught(leaks, name):
    assert LEAKS[name][1] in leaks[f"leak_{name}"]


@pytest.mark.parametrize("name", UNRESOLVED)
def test_sql_that_cannot_be_followed_fails(leaks, name):
    assert "cannot be followed" in leaks[f"unresolved_{name}"][f"unresolved_{name}"]


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_model_passes(leaks, name):
    assert leaks[f"sound_{name}"] == {}


@pytest.mark.parametrize("name", DECLARING)
def test_a_declaration_excuses_neither_a_score_nor_a_last_state(leaks, name):
    assert list(leaks[f"declaring_{name}"]) == [DECLARING[name][1]]


def test_lineage_of_a_column_reaches_the_dumps_through_values_and_joins(north, pyscore_cli):
    done = pyscore_cli("audit", "account_age_days", "-w", north.path)
    assert done.returncode == 0
    value, conditions = done.stdout.split("Filters, joins and windows")
    assert "users.creation_date through" in value
    assert "posts.creation_date through int_first_sightings.asked_at" in value
    assert "posts.title" not in value and "badges" not in value
    assert "users: site, snapshot_date, user_id" in conditions


@pytest.mark.parametrize("source", ["question_labels", "intermediate.int_question_states"])
def test_a_later_score_in_a_moment_is_caught(north, copy_of, source):
    workspace = copy_of(north)
    with workspace.connect(read_only=False) as connection:
        connection.execute(
            "update build.models set sql = replace(sql, 'counts.is_closed,', ?) "
            "where name = 'question_moments'",
            [
                f"(select max(score) from {source} where question_id = moments.question_id) "
                "as is_closed,"
            ],
        )
    assert {line.feature for line in workspace.audit().leaks} == {"question_moments.is_closed"}


def test_a_label_is_no_feature(north):
    assert [line.source for line in north.audit("is_closed").leaks] == ["question_labels.is_closed"]


def test_an_unknown_column_is_refused_with_the_nearest_name(north):
    with pytest.raises(PyscoreError, match="Did you mean previous_answers"):
        north.audit("previous_answrs")


def test_users_models_are_audited_whatever_their_materialisation(
    north, copy_of, tmp_path, pyscore_cli
):
    project = tmp_path / "project"
    shutil.copytree(BUNDLE / "dbt_project", project / "dbt_project")
    for name in ("dbt_project.yml", "profiles.yml"):
        shutil.copy(BUNDLE / name, project)
    scores = "select site, post_id as question_id, score as {name}_x from {{{{ ref('posts') }}}}"
    models = {
        "as_view": ("view", scores),
        "as_table": ("table", scores),
        "as_incremental": ("incremental", scores),
        "inlined": ("ephemeral", scores),
        "on_inlined": ("table", "select * from {{{{ ref('inlined') }}}}"),
        "constants": ("table", "select '{{{{ \"{{{{\" }}}} it''s' as word"),
        "sound": (
            "table",
            "select site, question_id, contains(title, word)::int as sound_x "
            "from {{{{ ref('question_text') }}}}, {{{{ ref('constants') }}}}",
        ),
    }
    for name, (kind, sql) in models.items():
        (project / "dbt_project" / "models" / f"{name}.sql").write_text(
            f"{{{{ config(materialized='{kind}') }}}}\n{sql.format(name=name)}"
        )
    chosen = [name for name in models if name not in ("inlined", "constants")]
    workspace = copy_of(north)
    built = pyscore_cli(
        *("build", "-w", workspace.path, "--vars", json.dumps({"feature_models": chosen})),
        *("--select", " ".join([*models, "question_features"]), "--indirect-selection", "empty"),
        env=os.environ | {"PYSCORE_PROJECT": str(project)},
    )
    assert built.returncode == 0, built.stderr

    assert {(line.feature.partition(".")[0], line.source) for line in workspace.audit().leaks} == {
        (name, "posts.score") for name in chosen if name != "sound"
    }
    done = pyscore_cli("audit", "-w", workspace.path)
    assert done.returncode == 1
    assert "LEAK: posts.score" in done.stdout
    assert "Traceback" not in done.stderr
