"""Expected values follow the rules and examples of SQL Server's reference."""

import re
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pyscore.errors import PyscoreError
from pyscore.tsql import parameters
from pyscore.tsql.script import Script
from pyscore.warehouse.quoting import literal
from tests import sites

AT = "cast('2007-03-04 15:06:07.890' as datetime)"


@pytest.fixture(scope="module")
def run(north):
    with north.connect() as connection:
        script = Script(connection, "north", print)
        yield lambda sql, **params: connection.execute(script.run(sql, params)[-1]).fetchall()


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("-7 / 2", -3),
        ("7 / 2.0", 3.5),
        ("-7 % 3 + 2 * 3", 5),
        ("floor(0.3 / 0.1)", 3),
        ("'1' + '2'", "12"),
        ("'1' + 2", 3),
        ("'a' + null", None),
        ("concat('a', null, 1)", "a1"),
        ("cast(2.9 as int)", 2),
        ("cast(-2.9e0 as int)", -2),
        ("cast('' as int)", 0),
        ("try_cast('1.5' as int)", None),
        ("try_convert(date, 'soon')", None),
        ("cast(2.5 as numeric)", 3),
        ("cast(5 as bit)", 1),
        ("cast(replicate('ab', 20) as varchar)", "ab" * 15),
        ("cast('a' as char(3)) + '|'", "a  |"),
        ("cast(1234567e0 as varchar)", "1.23457e+006"),
        ("cast(cast(1 as float) / 4 as varchar)", "0.25"),
        ("convert(varchar, cast(1234.5 as money), 1)", "1,234.50"),
        ("round(100.0 * 201 / 20000, 2)", Decimal("1.01")),
        ("round(748, -2)", 700),
        ("round(150.75, 0, 1)", 150),
        ("power(2, 0.5)", 1),
        ("power(2.0, 0.5)", Decimal("1.4")),
        ("log(8, 2) + log(exp(1))", 4),
        ("ceiling(7 / 2)", 3),
        ("isnull(nullif(1, 1), 2.9)", 2),
        ("coalesce(nullif(1, 1), 2.5)", 2.5),
        ("choose(2, 'a', 'b')", "b"),
        ("len(' a  ')", 2),
        ("len(120)", 3),
        ("datalength(N'ab ') + datalength('ab')", 8),
        ("substring('abcdef', 0, 3)", "ab"),
        ("charindex('B', 'abcb', 3)", 4),
        ("charindex('x', 'abcb', 3)", 0),
        ("patindex('%[0-9]%', 'ab3d4')", 3),
        ("patindex('%d', 'dad')", 3),
        ("patindex('b%', 'ab')", 0),
        (r"replace('A.a.', 'a.', '\1')", r"\1\1"),
        ("stuff('abcdef', 2, 3, 'ijklmn')", "aijklmnef"),
        ("(select x + '<' from (values ('a'), ('b')) t (x) for xml path(''))", "a&lt;b&lt;"),
        ("(select '<' for xml path(''), type).value('.', 'nvarchar(max)')", "<"),
        ("""json_value('{"Voters": [{"Id": 7}]}', '$.Voters[0].Id')""", "7"),
        ("iif(1 > = 1 and 1 !> 2, 1, 0)", 1),
        ("str(123.45, 6, 1)", " 123.5"),
        ("str(123.45, 2, 2)", "**"),
        ("right('000' + cast(7 as varchar(3)), 3)", "007"),
        ("iif('abc' = 'ABC  ', 1, 0)", 1),
        ("iif('a' collate Latin1_General_CS_AS = 'A', 1, 0)", 0),
        ("iif('a' like 'A' collate Latin1_General_BIN, 1, 0)", 0),
        ("iif(N'É' like 'e' collate SQL_Latin1_General_CP1_CI_AI, 1, 0)", 1),
        ("iif('é' = 'e', 1, 0)", 0),
        ("iif('é' < 'F', 1, 0)", 1),
        ("iif('a_[' like 'A[_][[]', 1, 0)", 1),
        ("iif('5%' like '_!%' escape '!', 1, 0)", 1),
        ("iif('a[' like 'a[', 1, 0)", 0),
        ("iif(3 > all (select 1 union select 2), 1, 0)", 1),
        ("case 'a' when 'A' then 'same' end", "same"),
        ("datediff(year, '2005-12-31 23:59:59', '2006-01-01')", 1),
        ("datediff(week, '2024-01-06', '2024-01-07')", 1),
        ("datediff(week, '2024-01-07', '2024-01-13')", 0),
        ("datediff(hour, 0, '1900-01-02 00:59')", 24),
        ("dateadd(month, 1, '20060831')", datetime(2006, 9, 30)),
        ("dateadd(qq, 1.9, cast('Jan 5 2020' as date))", date(2020, 4, 5)),
        ("datepart(ms, " + AT + ")", 890),
        ("eomonth('2020-01-15', 1)", date(2020, 2, 29)),
        ("datetrunc(week, datefromparts(2024, 1, 10))", date(2024, 1, 7)),
        ("datetimefromparts(2010, 12, 31, 23, 59, 59, 0) + 0.5", datetime(2011, 1, 1, 11, 59, 59)),
        ("cast(cast('1900-01-03 18:00' as datetime) - '1900-01-02' as float)", 1.75),
        ("cast(floor(cast(" + AT + " as float)) as datetime)", datetime(2007, 3, 4)),
        ("convert(date, '02/03/2011', 103)", date(2011, 3, 2)),
        ("cast('02/03/11' as date)", date(2011, 2, 3)),
        ("cast('2011-2-3' as date)", date(2011, 2, 3)),
        ("cast(" + AT + " as varchar)", "Mar  4 2007  3:06PM"),
        ("convert(varchar, " + AT + ", 3)", "04/03/07"),
        ("convert(varchar(30), " + AT + ", 126)", "2007-03-04T15:06:07.890"),
        ("format(" + AT + ", 'ddd d MMM yy, hh:mm tt')", "Sun 4 Mar 07, 03:06 PM"),
        ("format(1234.5, 'N0') + format(0.256, 'P1') + format(7, '00')", "1,23525.6%07"),
        ("format(1234.5, '#,##0.00') + format(0.5, '#.##')", "1,234.50.5"),
        ("cast('2014-01-21 23:59:59.999' as datetime2)", datetime(2014, 1, 21, 23, 59, 59, 999000)),
        ("cast(cast('2014-01-21 23:59:59.999' as datetime2) as datetime)", datetime(2014, 1, 22)),
        ("iif(cast('20140122' as datetime2) > '2014-01-21 23:59:59.999', 1, 0)", 1),
        ("cast('2014-01-21 23:59:59.999' as date)", date(2014, 1, 21)),
        ("year('2014-12-31 23:59:59.999')", 2014),
        ("datediff(day, '2014-01-21', '2014-01-21 23:59:59.999')", 0),
        ("dateadd(ms, -1, '2014-01-22')", datetime(2014, 1, 22)),
        ("datepart(ms, dateadd(ms, -2, '2014-01-22'))", 997),
        ("datepart(ms, dateadd(ms, -1, cast('2014-01-22' as datetime2)))", 999),
        ("datetimefromparts(2010, 12, 31, 23, 59, 59, 999)", datetime(2011, 1, 1)),
        ("{d '2020-01-02'} + 1", datetime(2020, 1, 3)),
        ("{ts '2020-01-02 03:04:05'}", datetime(2020, 1, 2, 3, 4, 5)),
        ("datediff(minute, cast(getdate() as date), {t '01:30:00'})", 90),
        ("iif('a/b' like '%[+-*/]%', 1, 0)", 1),
        ("iif('m' like '[z-a]', 1, 0)", 0),
        ("iif('m' like '[^z-a]', 1, 0)", 1),
        ("iif('-^' like '[a-][-^]', 1, 0)", 1),
        ("patindex('%[9-0x]%', '5x')", 2),
        ("patindex('%[a-Z]%', '12m')", 3),
        ("iif(getdate() between '2020' and current_timestamp + 1, 1, 0)", 1),
    ],
)
def test_expression_has_sql_servers_value(run, expression, expected):
    assert run(f"select {expression}") == [(expected,)]


def test_datetime_rounds_as_in_the_table_of_the_reference(run):
    casts = [f"datepart(ms, cast('1998-01-01 23:59:59.{n}' as datetime))" for n in range(990, 1000)]
    assert run(f"select {', '.join(casts)}") == [(990, 990, 993, 993, 993, 997, 997, 997, 997, 0)]


def test_last_millisecond_of_a_day_takes_in_the_next_days_votes(run, dumps):
    days = sites.table(dumps / "north" / sites.LATEST / "Votes.xml").CreationDate.dt.date
    day = next(day for day in sorted(days) if (days == day + timedelta(1)).any())
    between = f"CreationDate between '{day}' and '{day} 23:59:59.999'"
    expected = days.isin([day, day + timedelta(1)]).sum()
    assert run(f"select count(*) from Votes where {between}") == [(expected,)]


PLACE = "row_number() over (order by Reputation desc)"


@pytest.mark.parametrize(
    "sql",
    [
        f"select top 10 {PLACE} from Users where Location like '%turk%' order by Reputation desc",
        f"select {PLACE} from Users order by Reputation desc",
        f"select top 90 percent {PLACE} + 0 from Users order by Reputation desc",
        f"select distinct {PLACE}, Reputation from Users order by Reputation desc",
        f"select n from (select {PLACE} n, Reputation r from Users) u order by r desc",
        "select count(*) over (order by Views rows unbounded preceding) from Users order by Views",
    ],
)
def test_tied_rows_stay_in_the_order_of_their_numbers(run, sql):
    numbers = [row[0] for row in run(sql)]
    assert numbers == list(range(1, max(len(numbers), 10) + 1))


def test_numbering_does_not_break_the_ties_of_with_ties(run):
    sql = "select top 1 with ties row_number() over (order by x) from (values (5), (5), (6)) t (x)"
    assert run(f"{sql} order by x") == [(1,), (2,)]


def test_subquery_may_be_named_with_an_equals_sign(run):
    sql = "select top 1 n = (select count(*) from (values (7), (8)) t (x)) from Posts"
    assert run(f"select n from ({sql}) named") == [(2,)]


@pytest.mark.parametrize("use", ["use North;", "USE [StackExchange.North]\nGO\n"])
def test_use_of_the_same_site_changes_nothing(run, use):
    assert run(f"{use} select 1") == [(1,)]


@pytest.mark.parametrize(
    ("item", "key", "expected"),
    [
        ("x+1", "x+1", [2, 3, 4]),
        ("-t.x as y", "(-[X])", [-3, -2, -1]),
        ("x as y", "t.x desc", [3, 2, 1]),
        ("abs(x - 9)", "ABS(x-9)", [6, 7, 8]),
    ],
)
@pytest.mark.parametrize("operator", ["intersect", "union"])
def test_combined_queries_sort_by_an_expression_of_the_first(run, operator, item, key, expected):
    rows = f"select 0, {item} from (values (2), (3), (1)) t (x)"
    assert [row[1] for row in run(f"{rows} {operator} {rows} order by {key}")] == expected


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("select 1/0", "Divide by zero error encountered.*NULLIF"),
        ("declare @n int = 1 % 0 select @n", "line 1: Divide by zero"),
        ("select (select Id from Posts)", "more than 1 value"),
        ("select 9223372036854775807 + 1", "Arithmetic overflow"),
        ("select cast('1.5' as int)", "converting '1.5' to a number"),
        ("select cast('x' as decimal(5, 2))", "converting 'x' to a number"),
        ("select cast('soon' as datetime)", "converting 'soon' to a date"),
    ],
)
def test_error_is_in_the_terms_of_tsql(north, sql, message):
    with pytest.raises(PyscoreError, match=message) as failure:
        north.query(sql, dialect="tsql")
    assert not re.search(r"TRY\(|SET |Error:", str(failure.value))


def test_weeks_start_on_sunday_and_the_first_holds_new_years_day(run):
    days = [date(year, 1, 1) + timedelta(n) for year in range(2016, 2024) for n in range(-7, 9)]
    listed = ", ".join(f"('{day}')" for day in days)
    found = run(f"select datepart(wk, d), datepart(isowk, d) from (values {listed}) days (d)")
    assert found == [
        (int(f"{day:%U}") + (date(day.year, 1, 1).weekday() != 6), day.isocalendar().week)
        for day in days
    ]


PIECES = {"%": ".*", "_": ".", "[a-b]": "[a-b]", "[^A]": "[^a]", "[%]": "%", "a": "a", ".": r"\."}


@given(st.lists(st.sampled_from(list(PIECES)), max_size=4), st.text("aAbc%.\n\\", max_size=4))
def test_like_agrees_with_a_regular_expression(run, pieces, text):
    matches = re.fullmatch("".join(map(PIECES.get, pieces)), text, re.IGNORECASE | re.DOTALL)
    assert bool(run(f"select 1 where {literal(text)} like '{''.join(pieces)}'")) == bool(matches)


def test_distinct_and_union_ignore_case_but_keep_the_text(run):
    assert run("select distinct x from (values ('Ab'), ('Ab'), ('aB')) t (x)") in (
        [("Ab",)],
        [("aB",)],
    )
    assert len(run("select 'a' union select 'A'")) == 1
    assert run("select x from (values ('b'), ('É'), ('A'), ('f')) t (x) order by x") == [
        (letter,) for letter in "AbÉf"
    ]


@pytest.mark.parametrize(
    ("call", "order", "expected"),
    [
        ("disc(0.3)", "", 2),
        ("disc(0.3)", "desc", 3),
        ("disc(0)", "desc", 4),
        ("cont(0.25)", "desc", 3.25),
    ],
)
def test_percentile_counts_in_the_order_given(run, call, order, expected):
    sql = f"select distinct percentile_{call} within group (order by x {order}) over ()"
    assert run(f"{sql} from (values (1), (2), (3), (4)) t (x)") == [(expected,)]


def test_unpivot_drops_nulls(run):
    sql = "select k, v from (select 1 a, nullif(2, 2) b, 3 c) t unpivot (v for k in (a, b, c)) u"
    assert run(sql) == [("a", 1), ("c", 3)]


def test_variable_takes_its_declared_type(run):
    assert run("declare @n int = 7.9, @s varchar(2) = 'abc' select @n / 2, @s") == [(3, "ab")]


@pytest.mark.parametrize("use", ["'##V##'", "##V:string##", "##V##", "N'##V?x##'"])
@pytest.mark.parametrize("value", ["x' or '1'='1", "1; drop table Posts --", "c# ##V##"])
def test_parameter_stays_text(run, use, value):
    assert run(f"select {use}", V=value) == [(value,)]


def test_parameters_in_comments_are_not_asked_for():
    assert parameters.fill("-- ##A##\n/* ##B## */ '##C?c###'", {}) == "-- ##A##\n/* ##B## */ 'c#'"


@pytest.mark.parametrize(
    ("sql", "params", "named"),
    [
        ("select ##UserId##", {}, "--param UserId=VALUE"),
        ("select ##n:int##", {"n": "1 or 1"}, "must be of type int"),
        ("select ##n?1##", {"m": "1"}, "no parameter m"),
        ("select soundex(Title) from Posts", {}, "SOUNDEX"),
        ("select * from SuggestedEdits", {}, "no table suggestededits"),
        ("select * from [StackExchange.Meta].dbo.Posts", {}, "StackExchange.Meta"),
        ("select * from master..spt_values", {}, "master"),
        ("select 1\nselect Titel from Posts", {}, "line 2: .* no column Titel"),
        ("select Id from Posts, Users", {}, "Id is in posts and users"),
        ("select convert(varchar, getdate(), 131)", {}, "style 131"),
        ("select format(1, 'C')", {}, "pattern 'C'"),
        ("select Id from Posts for json auto", {}, "FOR JSON"),
        ("select Id from Posts tablesample (10 percent)", {}, "TABLESAMPLE"),
        ("select cast(1 as xml)", {}, "XML"),
        ("set datefirst 1 select 1", {}, "set datefirst 1"),
        ("exec('select 1')", {}, "exec"),
        ("declare c cursor for select 1", {}, "cursor"),
        ("declare @s varchar(9) select @s = @s + Title from Posts", {}, "variables which it sets"),
        ("delete from Posts", {}, "cannot change posts"),
        ("select * into Saved from Posts", {}, "cannot change saved"),
        ("use [StackExchange.North.Meta] select 1", {}, "does not name north"),
        ("select @x", {}, "@x is not declared"),
        ("select left('a')", {}, "LEFT is given the wrong number"),
        ("select 'a", {}, "never closed"),
        ("select from where", {}, "cannot be read"),
        ("begin select 1", {}, "BEGIN in line 1 has no end"),
    ],
)
def test_what_cannot_run_is_named(run, sql, params, named):
    with pytest.raises(PyscoreError, match=named):
        run(sql, **params)
