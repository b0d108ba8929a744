"""Each asker's history before each question: running sums per user, then `merge_asof`."""

from collections.abc import Callable

import pandas as pd

Reader = Callable[[str, str], pd.DataFrame]

_ANSWER_BADGES = (
    r"(Nice|Good|Great|Favorite|Stellar) Answer|Enlightened|Guru|Populist|Necromancer|Revival"
    r"|Self-Learner|Teacher|Tenacious|Unsung Hero|Life(jacket|boat)|Generalist|Explainer|Refiner"
    r"|Illuminator"
)
_QUESTION_BADGES = (
    r"(Nice|Good|Great|Favorite|Stellar|Popular|Notable|Famous) Question|Student|Scholar|Curious"
    r"|Inquisitive|Socratic|Tumbleweed|Altruist|Benefactor|Investor|Promoter"
)
_POST_VOTES = {
    2: "up_votes",
    3: "down_votes",
    4: "offensive_votes",
    9: "bounty_end_votes",
    12: "spam_votes",
    16: "approved_edit_suggestions",
}
_QUESTION_VOTES = {
    5: "favorite_votes",
    10: "deletion_votes",
    11: "undeletion_votes",
    15: "moderator_review_votes",
}


def history_features(read: Reader, questions: pd.DataFrame) -> pd.DataFrame:
    """`questions` has Id, CreationDate and OwnerUserId, and is in time order."""
    asks = questions[["Id", "CreationDate", "OwnerUserId"]].dropna()
    asks = asks.set_axis(["Id", "at", "user"], axis=1).astype({"user": int})
    sums = pd.concat([_before(asks, events) for events in _events(read)], axis=1)
    joined = asks["user"].map(read("Users", "Id CreationDate").set_index("Id")["CreationDate"])
    age = (asks["at"] - joined).dt.days.clip(lower=0).set_axis(asks["Id"])
    asked, answered = sums["previous_questions"], sums["previous_answers"]
    for kind in ("questions", "answers"):
        scored = sums[f"previous_positive_{kind}"] + sums[f"previous_negative_{kind}"]
        sums[f"previous_zero_score_{kind}"] = sums[f"previous_{kind}"] - scored
    return sums.assign(
        account_age_days=age,
        questions_per_day=asked / age.clip(lower=1),
        answers_per_day=answered / age.clip(lower=1),
        average_question_score=sums.pop("questions_score") / asked,
        average_answer_score=sums.pop("answers_score") / answered,
        average_comments_received=sums.pop("comments") / (asked + answered),
        accepted_answer_share=sums["accepted_by_originator_votes"] / answered,
        average_favorites=sums["favorite_votes"] / asked,
        total_badges=sums["previous_badges"],
    ).drop(columns=["questions_score", "answers_score", "comments"], errors="ignore")


def _before(asks: pd.DataFrame, events: pd.DataFrame) -> pd.DataFrame:
    events = events.dropna(subset="user").astype({"user": int}).sort_values("at")
    names = events.columns.drop(["user", "at"])
    running = events[names].astype("int32").groupby(events["user"]).cumsum()
    running[["user", "at"]] = events[["user", "at"]]
    merged = pd.merge_asof(asks, running, on="at", by="user", allow_exact_matches=False)
    return merged.set_index("Id")[names].fillna(0)


def _events(read: Reader) -> list[pd.DataFrame]:
    posts = read("Posts", "Id PostTypeId CreationDate OwnerUserId").query("PostTypeId <= 2")
    posts = posts.set_axis(["PostId", "type", "posted_at", "user"], axis=1)

    def on_posts(table: str, columns: str, delay: str = "0D") -> pd.DataFrame:
        rows = read(table, f"PostId CreationDate {columns}").merge(posts, on="PostId")
        rows["at"] = (rows["CreationDate"] + pd.Timedelta(delay)).clip(lower=rows["posted_at"])
        return rows

    def events(rows: pd.DataFrame, **amounts: pd.Series) -> pd.DataFrame:
        return rows[["user", "at"]].assign(**amounts)

    votes = on_posts("Votes", "VoteTypeId", "1D").sort_values("at")
    vote_type, on_question = votes["VoteTypeId"], votes["type"] == 1
    is_repeat = votes.duplicated(["PostId", "VoteTypeId"])
    change = (vote_type == 2).astype(int) - (vote_type == 3)
    score = change.groupby(votes["PostId"]).cumsum()
    amounts = {name: vote_type == code for code, name in _POST_VOTES.items()}
    amounts |= {name: (vote_type == code) & on_question for code, name in _QUESTION_VOTES.items()}
    amounts["accepted_by_originator_votes"] = (vote_type == 1) & ~on_question & ~is_repeat
    for kind, chosen in {"questions": on_question, "answers": ~on_question}.items():
        amounts[f"{kind}_score"] = change * chosen
        for word, sign in {"positive": 1, "negative": -1}.items():
            turn = (sign * score > 0).astype(int) - (sign * (score - change) > 0)
            amounts[f"previous_{word}_{kind}"] = turn * chosen

    comments = on_posts("Comments", "UserId")
    rulings = on_posts("PostHistory", "PostHistoryTypeId").query("10 <= PostHistoryTypeId <= 11")
    offers = read("Votes", "UserId CreationDate VoteTypeId").query("VoteTypeId == 8")
    offers = offers.assign(user=offers["UserId"], at=offers["CreationDate"] + pd.Timedelta("1D"))
    badges = read("Badges", "UserId Date Name").set_axis(["user", "at", "name"], axis=1)
    return [
        events(
            posts.assign(at=posts["posted_at"]),
            previous_questions=posts["type"] == 1,
            previous_answers=posts["type"] == 2,
        ),
        events(votes, **amounts),
        events(offers, bounty_start_votes=offers["at"].notna()),
        events(comments, comments=comments["UserId"] != comments["user"]),
        events(
            rulings,
            close_votes=rulings["PostHistoryTypeId"] == 10,
            reopen_votes=rulings["PostHistoryTypeId"] == 11,
        ),
        events(
            badges,
            previous_badges=badges["at"].notna(),
            answer_badges_count=badges["name"].str.fullmatch(_ANSWER_BADGES),
            question_badges_count=badges["name"].str.fullmatch(_QUESTION_BADGES),
        ),
    ]
