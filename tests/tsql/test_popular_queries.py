"""Queries in the manner of popular public ones, each against pandas on the dump's own XML."""

import math
from collections import Counter
from datetime import date, timedelta
from types import SimpleNamespace

import pandas as pd
import pytest

from tests import sites

# Each with a tag that it uses, and a year in whose January it was active.
SNAPSHOTS = {
    "north": (sites.LATEST, "numpy", 2024),
    "italian": ("2014-05-04", "grammar", 2014),
}


@pytest.fixture(scope="module", params=SNAPSHOTS)
def site(request):
    return request.param


@pytest.fixture(scope="module")
def dump(source_of, site):
    _, folder = source_of(site)
    day, tag, year = SNAPSHOTS[site]
    tables = {path.stem: sites.table(path) for path in (folder / day).glob("*.xml")}
    posts = tables["Posts"]
    questions, answers = posts[posts.PostTypeId == 1], posts[posts.PostTypeId == 2]
    tagged = questions.assign(Tag=questions.Tags.str.findall("<(.*?)>")).explode("Tag")
    busiest = int(answers.OwnerUserId.value_counts().index[0])
    return SimpleNamespace(
        **tables,
        questions=questions,
        answers=answers,
        tagged=tagged,
        busiest=busiest,
        tag=tag,
        year=year,
    )


def rows(table):
    listed = table.itertuples(index=False) if isinstance(table, pd.DataFrame) else table
    return [
        tuple(None if pd.isna(v) else round(v, 6) if isinstance(v, float) else v for v in row)
        for row in listed
    ]


@pytest.fixture(scope="module")
def check(source_of, site):
    workspace, _ = source_of(site)

    def check(sql, expected, **params):
        found = rows(workspace.query(sql, dialect="tsql", site=site, params=params))
        assert found == rows(expected)
        assert found

    return check


def ranked(counts, top=None):
    return sorted(dict(counts).items(), key=lambda pair: (-pair[1], pair[0]))[:top]


def test_my_upvotes_for_each_tag(check, dump):
    mine = dump.answers[dump.answers.OwnerUserId == dump.busiest]
    votes = dump.Votes[dump.Votes.VoteTypeId == 2].merge(mine, left_on="PostId", right_on="Id")
    tags = votes.merge(dump.tagged, left_on="ParentId", right_on="Id").Tag
    check(
        """
        -- UserId: Whose votes? "A number"
        DECLARE @Me int = ##UserId##
        SELECT t.Id - t.Id + COUNT(*) AS Ups, TagName
        FROM Tags t JOIN PostTags pt ON pt.TagId = t.id
            JOIN Posts a ON a.ParentId = pt.PostId
            JOIN Votes v ON v.PostId = a.Id AND VoteTypeId = 2
        WHERE a.OwnerUserId = @me GROUP BY TagName, t.Id ORDER BY Ups DESC, TagName
        """,
        [(count, tag) for tag, count in ranked(Counter(tags))],
        UserId=dump.busiest,
    )


def test_share_of_accepted_answers_that_have_no_score(check, dump):
    accepted = dump.answers[dump.answers.Id.isin(dump.questions.AcceptedAnswerId)]
    low = (accepted.Score <= 1).sum()
    check(
        """
        select count(a.Id) [Accepted],
            sum(case when a.Score <= 1 then 1 else 0 end) * 1000 / count(*) / 10.0 as [Low %]
        from Posts q inner join Posts a on a.Id = q.AcceptedAnswerId
        """,
        [(len(accepted), low * 1000 // len(accepted) / 10)],
    )


def test_top_users_of_a_country_whatever_the_case(check, dump):
    users = dump.Users[dump.Users.Location.str.contains("italy", case=False, na=False)]
    best = users.sort_values(["Reputation", "Id"], ascending=[False, True]).head(10)
    check(
        """
        SELECT TOP 10 ROW_NUMBER() OVER (ORDER BY Reputation DESC, Id) AS [#], Id AS [User Link]
        FROM dbo.Users WITH (NOLOCK) WHERE Location LIKE '%##Country##%' ORDER BY [#]
        """,
        enumerate(best.Id, 1),
        Country="ITALY",
    )


def test_average_of_integers_is_an_integer(check, dump):
    scores = dump.Posts.groupby("PostTypeId").Score
    check(
        """
        select PostTypeId, avg(Score), cast(avg(cast(Score as float)) as numeric(6, 2))
        from Posts group by PostTypeId order by 1
        """,
        [(kind, int(each.mean()), round(each.mean(), 2)) for kind, each in scores],
    )


def test_controversial_posts_through_a_table_variable(check, dump):
    counts = pd.crosstab(dump.Votes.PostId, dump.Votes.VoteTypeId)
    counts = counts[counts.index.isin(dump.Posts.Id) & (counts[3] > counts[2] * 0.5)]
    check(
        """
        set nocount on
        declare @Tally table (Post int primary key, up int, down int)
        insert @Tally
        select PostId, up = sum(iif(VoteTypeId = 2, 1, 0)), down = sum(iif(VoteTypeId = 3, 1, 0))
        from Votes group by PostId
        set nocount off
        select p.Id as [Post Link], up, down from @Tally join Posts p on Post = p.Id
        where down > up * 0.5 order by p.Id
        """,
        counts[[2, 3]].itertuples(),
    )


def test_questions_by_month_through_day_zero(check, dump):
    months = dump.questions.CreationDate.dt.to_period("M").dt.start_time
    check(
        """
        select dateadd(mm, datediff(mm, 0, CreationDate), 0) as Month, count(*) as Count
        from Posts where PostTypeId = 1
        group by dateadd(mm, datediff(mm, 0, CreationDate), 0) order by Month
        """,
        sorted(Counter(months).items()),
    )


def test_posts_by_day_of_the_week(check, dump):
    days = Counter((at.isoweekday() % 7 + 1, at.day_name()) for at in dump.Posts.CreationDate)
    check(
        """
        SELECT DATEPART(dw, CreationDate) n, DATENAME(WEEKDAY, CreationDate) Day, COUNT(*)
        FROM Posts GROUP BY DATEPART(dw, CreationDate), DATENAME(WEEKDAY, CreationDate) ORDER BY n
        """,
        [(*day, count) for day, count in sorted(days.items())],
    )


def test_time_to_first_answer_counts_boundaries(check, dump):
    first = dump.answers.groupby("ParentId").CreationDate.min()
    asked = dump.questions.set_index("Id").CreationDate[first.index]
    hours = (first.dt.floor("h") - asked.dt.floor("h")) // pd.Timedelta(hours=1)
    days = (first.dt.normalize() - asked.dt.normalize()).dt.days
    check(
        """
        select q.Id, datediff(hour, q.CreationDate, min(a.CreationDate)),
            datediff(d, q.CreationDate, min(a.CreationDate))
        from Posts q, Posts a where a.ParentId = q.Id group by q.Id, q.CreationDate order by q.Id
        """,
        zip(first.index, hours, days, strict=True),
    )


def test_questions_with_a_tag_by_like(check, dump):
    check(
        f"""
        declare @tag nvarchar(35) = ##Tag:string?{dump.tag.upper()}##;
        select Id as [Post Link], Tags from Posts where Tags like '%<' + @tag + '>%' order by Id
        """,
        dump.tagged[dump.tagged.Tag == dump.tag][["Id", "Tags"]],
    )


def test_links_built_with_plus(check, dump):
    check(
        """
        select 'site://u/' + cast(Id as varchar) + '|' + DisplayName + ' of ' + Location
        from Users order by Id
        """,
        zip(
            "site://u/"
            + dump.Users.Id.astype(str)
            + "|"
            + dump.Users.DisplayName
            + " of "
            + dump.Users.Location,
            strict=True,
        ),
    )


def test_shortest_comments(check, dump):
    lengths = dump.Comments.assign(Size=dump.Comments.Text.str.rstrip(" ").str.len())
    check(
        "select top (##n:int?15##) Id [Comment Link], len(Text) from Comments order by 2, 1",
        lengths.sort_values(["Size", "Id"])[["Id", "Size"]].head(15),
    )


def test_titles_by_bracket_pattern(check, dump):
    titles = dump.questions.Title
    check(
        "select Id from Posts where Title like '[a-d]%[^?]' or Title like '%[0-9]%' order by Id",
        dump.questions[titles.str.contains(r"(?i)^[a-d].*[^?]$|\d")][["Id"]],
    )


def test_null_sorts_first(check, dump):
    check(
        "select Id from Posts order by ClosedDate, ViewCount desc, Id",
        dump.Posts.assign(Views=-dump.Posts.ViewCount.fillna(-1)).sort_values(
            ["ClosedDate", "Views", "Id"], na_position="first"
        )[["Id"]],
    )


def test_best_answer_of_each_question_by_apply(check, dump):
    best = dump.answers.sort_values(["Score", "Id"], ascending=[False, True])
    best = best.groupby("ParentId").Id.first()
    check(
        """
        select q.Id, best.Id from Posts q
        outer apply (select top 1 Id from Posts where ParentId = q.Id order by Score desc, Id) best
        where q.PostTypeId = 1 order by q.Id
        """,
        [(question, best.get(question)) for question in dump.questions.Id],
    )


def test_close_reasons_join_text_to_a_code(check, dump):
    names = {"101": "Duplicate", "102": "Off-topic", "103": "Needs details or clarity"}
    names |= {"104": "Needs more focus", "105": "Opinion-based"}
    closures = dump.PostHistory[dump.PostHistory.PostHistoryTypeId == 10]
    check(
        """
        select r.Name, count(*) as 'Closures' from PostHistory h
        join PostHistoryTypes t on t.Id = h.PostHistoryTypeId
        join CloseReasonTypes r on r.Id = h.Comment
        where t.Name = 'post closed' group by r.Name order by 'Closures' desc, r.Name
        """,
        ranked(Counter(closures.Comment.map(names))),
    )


def test_rank_and_percentile(check, dump):
    reputation = dump.Users.set_index("Id").Reputation
    place = (reputation > reputation[dump.busiest]).sum() + 1
    check(
        """
        ;WITH Places AS (SELECT Id, Place = RANK() OVER (ORDER BY Reputation DESC) FROM Users),
        Everyone (Count) AS (SELECT COUNT(*) FROM Users)
        SELECT Place, CAST(Place AS decimal(20, 5)) / (SELECT Count FROM Everyone)
        FROM Places WHERE Id = ##UserId:int##
        """,
        [(place, place / len(reputation))],
        userid=dump.busiest,
    )


def test_users_who_rarely_upvote(check, dump):
    users = dump.Users[dump.Users.Reputation > 200]
    check(
        """
        select Id, Reputation / 10, round(100.0 * (Reputation / 10) / (UpVotes + 1), 0) [Ratio %]
        from Users where Reputation > ##MinRep?200## order by Id
        """,
        [
            (u.Id, u.Reputation // 10, int(100 * (u.Reputation // 10) / (u.UpVotes + 1) + 0.5))
            for u in users.itertuples()
        ],
    )


def test_running_total_of_users(check, dump):
    joined = dump.Users.groupby(dump.Users.CreationDate.dt.strftime("%Y-%m")).size()
    check(
        """
        select convert(char(7), CreationDate, 120) [Month],
            sum(count(*)) over (order by min(CreationDate) rows unbounded preceding)
        from Users group by convert(char(7), CreationDate, 120) order by [Month]
        """,
        joined.cumsum().items(),
    )


def test_badge_holders_with_ties(check, dump):
    counts = dump.Badges.UserId.value_counts()
    check(
        """
        select * from (
            select top 12 with ties UserId, count(*) n from Badges group by UserId order by n desc
        ) best order by n desc, UserId
        """,
        ranked(counts[counts >= counts.iloc[11]]),
    )


def test_most_viewed_percent(check, dump):
    viewed = dump.questions.sort_values(["ViewCount", "Id"], ascending=[False, True])
    check(
        "select top 3 percent Id from Posts where PostTypeId = 1 order by ViewCount desc, Id",
        viewed[["Id"]].head(math.ceil(len(viewed) * 0.03)),
    )


def test_second_page_of_tags(check, dump):
    check(
        "select TagName, Count from Tags order by 2 desc, Id offset 5 rows fetch next 5 rows only",
        dump.Tags.sort_values(["Count", "Id"], ascending=[False, True])[["TagName", "Count"]][5:10],
    )


def test_badges_of_each_user_in_one_string(check, dump):
    names = dump.Badges.sort_values("Id").groupby("UserId").Name.agg(", ".join)
    check(
        """
        select UserId, string_agg(Name, ', ') within group (order by Id), stuff((
            select ', ' + Name from Badges where UserId = b.UserId order by Id for xml path('')
        ), 1, 2, '')
        from Badges b group by UserId order by UserId
        """,
        [(user, text, text.replace("&", "&amp;")) for user, text in names.items()],
    )


def test_votes_pivoted_by_year(check, dump):
    votes = pd.crosstab(dump.Votes.CreationDate.dt.year, dump.Votes.VoteTypeId)
    check(
        """
        select * from (
            select year(CreationDate) Year, t.Name, v.Id
            from Votes v join VoteTypes t on t.Id = VoteTypeId
        ) cast_votes pivot (count(Id) for Name in ([UpMod], [downmod])) p order by Year
        """,
        votes[[2, 3]].itertuples(),
    )


def test_days_without_questions_by_recursion(check, dump):
    counts = Counter(dump.questions.CreationDate.dt.date)
    days = [date(dump.year, 1, 1) + timedelta(n) for n in range(31)]
    check(
        f"""
        with Days as (
            select cast('{dump.year}0101' as date) as Day
            union all select dateadd(day, 1, Day) from Days where Day < '1/31/{dump.year}'
        )
        select format(Day, 'yyyy-MM-dd'), count(p.Id) from Days
        left join Posts p on cast(p.CreationDate as date) = Day and PostTypeId = 1
        group by Day order by Day option (maxrecursion 0)
        """,
        [(day.isoformat(), counts[day]) for day in days],
    )


def test_last_thirty_days_of_the_site(check, dump):
    created = dump.Posts.CreationDate
    check(
        """
        declare @latest datetime, @days as int
        select @latest = max(CreationDate) from Posts
        set @days = 15 set @days *= 2
        select count(*) from Posts where CreationDate > @latest - @days
        """,
        [((created > created.max() - pd.Timedelta(days=30)).sum(),)],
    )


def test_temporary_table_is_updated_and_trimmed(check, dump):
    counts = dump.answers.OwnerUserId.value_counts()
    check(
        """
        IF OBJECT_ID('tempdb..#people') IS NOT NULL DROP TABLE #people
        SELECT Id, 0 AS Answers INTO #people FROM Users
        CREATE INDEX by_id ON #people (Id)
        UPDATE p SET Answers = a.n FROM #people p
        JOIN (SELECT OwnerUserId, COUNT(*) n FROM Posts WHERE PostTypeId = 2 GROUP BY OwnerUserId) a
            ON a.OwnerUserId = p.Id
        DELETE FROM #people WHERE Answers < 5
        GO
        SELECT * FROM #people ORDER BY Answers DESC, Id
        DROP TABLE #people
        """,
        ranked(counts[counts >= 5]),
    )


def test_reputation_levels_in_a_loop(check, dump):
    check(
        """
        create table #levels (Step int identity(1, 1), Rep int, Note varchar(9) default 'low')
        declare @rep int = 1
        while @rep <= 1000 begin
            if @rep < 100 insert into #levels (Rep) values (@rep)
            else begin insert #levels values (@rep, 'high') end
            set @rep = @rep * 10
        end
        select Step, Note, (select count(*) from Users where Reputation >= Rep)
        from #levels order by 1
        """,
        [
            (n + 1, "low" if n < 2 else "high", (dump.Users.Reputation >= 10**n).sum())
            for n in range(4)
        ],
    )


def test_unanswered_questions_of_users_who_never_comment(check, dump):
    questions = dump.questions
    silent = ~questions.OwnerUserId.isin(dump.Comments.UserId.dropna())
    check(
        """
        select Id from Posts q where PostTypeId = 1 and (
            Id not in (select ParentId from Posts where ParentId is not null)
            or not exists (select * from Comments c where c.UserId = q.OwnerUserId))
        order by Id
        """,
        questions[silent | ~questions.Id.isin(dump.answers.ParentId)][["Id"]],
    )


def test_first_tag_by_string_functions(check, dump):
    check(
        """
        select Id, substring(Tags, 2, charindex('>', Tags) - 2),
            len(Tags) - len(replace(Tags, '<', '')),
            (select count(*) from string_split(Tags, '>') where value <> '')
        from Posts where Tags is not null order by Id
        """,
        [(id, tags.iloc[0], len(tags), len(tags)) for id, tags in dump.tagged.groupby("Id").Tag],
    )


def test_median_and_spread_of_scores(check, dump):
    check(
        """
        select distinct PostTypeId,
            percentile_cont(0.5) within group (order by Score) over (partition by PostTypeId),
            stdev(Score) over (partition by PostTypeId)
        from Posts where PostTypeId between 1 and 2 order by PostTypeId
        """,
        [(n, p.Score.median(), p.Score.std()) for n, p in ((1, dump.questions), (2, dump.answers))],
    )


def test_post_types_with_a_total(check, dump):
    check(
        """
        select isnull(t.Name, 'All'), count(*) from Posts p join PostTypes t on t.Id = PostTypeId
        where PostTypeId < 3 group by t.Name with rollup order by grouping(t.Name), 1
        """,
        [
            ("Answer", len(dump.answers)),
            ("Question", len(dump.questions)),
            ("All", len(dump.answers) + len(dump.questions)),
        ],
    )


def test_names_group_whatever_their_case(check, dump):
    initials = dump.Users.DisplayName.str[0].str.lower()
    check(
        """
        select count(*), count(distinct left(DisplayName, 1)) from Users
        where DisplayName like '[a-z]%' group by left(DisplayName, 1) order by left(DisplayName, 1)
        """,
        [(n, 1) for letter, n in sorted(Counter(initials).items()) if "a" <= letter <= "z"],
    )


def test_activity_of_several_kinds_in_a_union(check, dump):
    check(
        """
        select 'links' Kind, count(*) from PostLinks l join Posts p on p.Id = l.RelatedPostId
        union all select 'comments', count(*) from Comments
        union select 'tag uses', count(*) from PostTags order by Kind
        """,
        [
            ("comments", len(dump.Comments)),
            ("links", dump.PostLinks.RelatedPostId.isin(dump.Posts.Id).sum()),
            ("tag uses", len(dump.tagged)),
        ],
    )
