"""The features that describe the asker: 18 of the meta features, and the 18 popularity metrics."""

from collections import defaultdict
from datetime import timedelta
from statistics import fmean

from tests.reference.dump import ANSWER, QUESTION, first_sightings

ACCEPTED, UP, DOWN, FAVORITE, REOPEN, BOUNTY = 1, 2, 3, 5, 7, 8
CLOSED, REOPENED = 10, 11

VOTES_ON_POSTS = {
    "up_votes": UP,
    "down_votes": DOWN,
    "offensive_votes": 4,
    "bounty_end_votes": 9,
    "spam_votes": 12,
    "approved_edit_suggestions": 16,
}
VOTES_ON_QUESTIONS = {"deletion_votes": 10, "undeletion_votes": 11, "moderator_review_votes": 15}

ANSWER_BADGES = {
    *(f"{grade} Answer" for grade in ("Nice", "Good", "Great", "Favorite", "Stellar")),
    *("Teacher", "Enlightened", "Guru", "Populist", "Necromancer", "Revival", "Self-Learner"),
    *("Tenacious", "Unsung Hero", "Generalist", "Lifejacket", "Lifeboat", "Explainer", "Refiner"),
    "Illuminator",
}
QUESTION_BADGES = {
    *(f"{grade} Question" for grade in ("Nice", "Good", "Great", "Favorite", "Stellar")),
    *(f"{grade} Question" for grade in ("Popular", "Notable", "Famous")),
    *("Student", "Scholar", "Curious", "Inquisitive", "Socratic", "Tumbleweed"),
    *("Altruist", "Benefactor", "Investor", "Promoter"),
}


def asker_features(snapshots, tags_of):
    """Each question's features. One that is left out is NULL."""
    known = [Known(snapshots[: position + 1]) for position in range(len(snapshots))]
    return {
        id: known[position].features(post["OwnerUserId"], post["CreationDate"], tags_of[id])
        if "OwnerUserId" in post
        else {}
        for id, (position, post) in first_sightings(snapshots).items()
    }


class Known:
    """All that these snapshots show, for the questions that the last of them is first to show."""

    def __init__(self, snapshots):
        self.snapshots, self.last = snapshots, snapshots[-1]
        self.users = self._first_seen("Users")
        self.posts = self._grouped("Posts", "OwnerUserId")
        self.badges = self._grouped("Badges", "UserId")
        self.votes = self._grouped("Votes", "PostId")
        self.votes_cast = self._grouped("Votes", "UserId")
        self.comments = self._grouped("Comments", "PostId")
        self.history = self._grouped("PostHistory", "PostId")
        self.favorites = [
            v for v in self.last.rows("Votes").values() if v["VoteTypeId"] == FAVORITE
        ]

    def features(self, user, moment, tags):
        posts = [post for post in self.posts[user] if post["CreationDate"] < moment]
        questions = [post for post in posts if post["PostTypeId"] == QUESTION]
        answers = [post for post in posts if post["PostTypeId"] == ANSWER]
        found = {
            "previous_questions": len(questions),
            "previous_answers": len(answers),
            "average_question_views": self._views(user, moment),
            "close_votes": sum(self._closings(question, moment) for question in questions),
        }
        tables = self.last.tables
        if "Users" in tables:
            joined = self.users[user]["CreationDate"] if user in self.users else moment
            age = max((moment - joined).days, 0)
            found["account_age_days"] = age
            found["questions_per_day"] = len(questions) / max(age, 1)
            found["answers_per_day"] = len(answers) / max(age, 1)
        if "Votes" in tables:
            found |= self._from_votes(questions, answers, moment)
            found["bounty_start_votes"] = sum(
                vote["VoteTypeId"] == BOUNTY and _counts_from(vote) < moment
                for vote in self.votes_cast[user]
            )
        if "PostHistory" in tables:
            found["reopen_votes"] = sum(self._logged(q, REOPENED, moment) for q in questions)
        if "Badges" in tables:
            found |= self._from_badges(user, moment, tags)
        if "Comments" in tables:
            found["average_comments_received"] = _mean(
                sum(
                    comment["CreationDate"] < moment and comment.get("UserId") != user
                    for comment in self.comments[post["Id"]]
                )
                for post in questions + answers
            )
        return found

    def _from_votes(self, questions, answers, moment):
        def votes(posts, kind):
            return sum(
                vote["VoteTypeId"] == kind and _counts_from(vote) < moment
                for post in posts
                for vote in self.votes[post["Id"]]
            )

        found = {name: votes(questions + answers, kind) for name, kind in VOTES_ON_POSTS.items()}
        found |= {name: votes(questions, kind) for name, kind in VOTES_ON_QUESTIONS.items()}
        for noun, posts in {"question": questions, "answer": answers}.items():
            scores = [votes([post], UP) - votes([post], DOWN) for post in posts]
            found[f"previous_negative_{noun}s"] = sum(score < 0 for score in scores)
            found[f"previous_positive_{noun}s"] = sum(score > 0 for score in scores)
            found[f"previous_zero_score_{noun}s"] = scores.count(0)
            found[f"average_{noun}_score"] = _mean(scores)
        accepted = [votes([answer], ACCEPTED) > 0 for answer in answers]
        found["accepted_by_originator_votes"] = sum(accepted)
        found["accepted_answer_share"] = _mean(accepted)
        found["reopen_votes"] = votes(questions, REOPEN)
        if any(_counts_from(vote) < moment for vote in self.favorites):
            found["favorite_votes"] = votes(questions, FAVORITE)
            found["average_favorites"] = _mean(votes([q], FAVORITE) for q in questions)
        return found

    def _from_badges(self, user, moment, tags):
        names = [badge["Name"] for badge in self.badges[user] if badge["Date"] < moment]
        return {
            "previous_badges": len(names),
            "total_badges": len(names),
            "answer_badges_count": sum(name in ANSWER_BADGES for name in names),
            "question_badges_count": sum(name in QUESTION_BADGES for name in names),
            "badges_tags_coverage": _mean(100 * (tag in names) for tag in tags),
        }

    def _closings(self, question, moment):
        if "PostHistory" in self.last.tables:
            return self._logged(question, CLOSED, moment)
        for snapshot in self.snapshots:
            if "PostHistory" in snapshot.tables:
                closed = [
                    row["CreationDate"]
                    for row in self.history[question["Id"]]
                    if row["PostHistoryTypeId"] == CLOSED
                ]
            else:
                closed = [snapshot.rows("Posts").get(question["Id"], {}).get("ClosedDate")]
            if any(at and at < moment for at in closed):
                return 1
        return 0

    def _logged(self, question, kind, moment):
        return sum(
            row["PostHistoryTypeId"] == kind and row["CreationDate"] < moment
            for row in self.history[question["Id"]]
        )

    def _views(self, user, moment):
        earlier = [s for s in self.snapshots[:-1] if s.moment < moment and s.has("ViewCount")]
        posts = earlier[-1].questions.values() if earlier else []
        return _mean(post["ViewCount"] for post in posts if post.get("OwnerUserId") == user)

    def _first_seen(self, table, needed="Id"):
        rows = {}
        for snapshot in self.snapshots:
            for id, row in snapshot.rows(table).items():
                if needed in row:
                    rows.setdefault(id, row)
        return rows

    def _grouped(self, table, key):
        groups = defaultdict(list)
        for row in self._first_seen(table, key).values():
            groups[row[key]].append(row)
        return groups


def _counts_from(vote):
    return vote["CreationDate"].replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(1)


def _mean(values):
    values = list(values)
    return fmean(values) if values else None
