"""Fits pyscore/learning/sense/junk.npz, and measures it on sites and spam that it has not seen."""

import random
import string
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

from pyscore import Workspace
from pyscore.learning import columns, phrases
from pyscore.learning.sense import junk, language, mash
from pyscore.learning.sense import spam as spam_model
from weights import junk_examples

PATH = Path(junk.__file__).with_suffix(".npz")
FOLDS = 5
TOPICS = 60
# The share of unseen questions whose body may be taken for spam.
FALSE_ALARMS = 0.0045
# Too few real titles hold a link or a number to set their threshold by, so it is this much higher.
TITLE_MARGIN = 0.4
# Answers teach what honest advice with a link looks like, but it is questions that are scored.
ROW_WEIGHTS = {"question": 1.0, "answer": 0.3, "spam": 1.0, "example": 2.0}
# Sites of one community are left out together, as is a site with its meta.
SAME_SITE = {
    "onstartups": "startups",
    "api-java-2025": "stackoverflow",
    "stackoverflow-2016": "stackoverflow",
    "data-explorer": "stackoverflow",
    "bigquery": "stackoverflow",
}
# The spam was posted on a site about Apple's products, whose names say nothing on any other.
SITE_WORDS = r"(?i)\b(?:i(?:phone|pad|pod|tunes|cloud|os|mac)s?|mac(?:book|os)?s?|apple|os ?x)\b"
KEYBOARD = ("qwertyuiop", "asdfghjkl", "zxcvbnm")


def fit(workspace: Workspace, spam: Path) -> dict[str, Any]:
    """Write the weights, from the real sites in `workspace` and `spam`. Returns their card."""
    posts = _posts(workspace, spam)
    with threadpool_limits(1):
        posts["fold"] = _folds(posts)
        taught = _taught(posts)
        held_out = [_weights(taught[taught["fold"] != fold]) for fold in range(FOLDS)]
        final = _weights(taught)

    scores = np.empty((len(posts), 2))
    for fold, weights in enumerate(held_out):
        scores[posts["fold"] == fold] = _scores(posts[posts["fold"] == fold], weights)
    is_question = posts["kind"] == "question"
    thresholds = np.quantile(scores[is_question, 0], 1 - FALSE_ALARMS) + np.array([0, TITLE_MARGIN])
    for fold, weights in enumerate(held_out):
        tested = posts["fold"] == fold
        weights = weights._replace(thresholds=thresholds)
        posts.loc[tested, "verdict"] = junk.junk_kinds(posts[tested], weights)

    _save(final._replace(thresholds=thresholds))
    return _card(posts.assign(score=scores[:, 0]))


def _posts(workspace: Workspace, spam: Path) -> pd.DataFrame:
    """Real questions, real answers and spam, with the columns of a frame that junk reads."""
    questions = workspace.query(
        """
        select site, 'question' as kind, title, prose, code, urls from question_frames
        where site <> 'kaggle-2012' and prose <> '' order by site, question_id
        """
    )
    answers = workspace.query(
        """
        select site, 'answer' as kind, body as Body from posts
        where site <> 'kaggle-2012' and post_type_id = 2 and body <> '' order by site, post_id
        """
    )
    markdown = pd.read_json(spam, lines=True)["body_markdown"]
    markdown = markdown.str.replace(r"\.+invalid", ".com", regex=True)
    spams = pd.DataFrame({"site": "spam", "kind": "spam", "BodyMarkdown": markdown})
    others = _as_questions(pd.concat([answers, spams], ignore_index=True))
    return pd.concat([questions, others], ignore_index=True)


def _as_questions(posts: pd.DataFrame) -> pd.DataFrame:
    """Puts bodies through the SQL that gives a question its prose and code."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "Posts.csv")
        posts[["Body", "BodyMarkdown"]].assign(
            Id=posts.index + 1, PostTypeId=1, CreationDate="2020-01-01T00:00:00", Title="None"
        ).to_csv(file, index=False)
        scratch = Workspace(Path(folder, "workspace"), quiet=True)
        scratch.register(file, site="posts", date="2020-01-02", whole=False)
        scratch.build("--select", "+int_question_parts", "--indirect-selection", "empty")
        with scratch.connect() as connection:
            parts = connection.sql(
                """
                select '' as title, prose, code, len(string_split(body, '://')) - 1 as urls
                from intermediate.int_question_parts join question_text using (site, question_id)
                order by question_id
                """
            ).df()
    return posts[["site", "kind"]].join(parts.set_axis(posts.index))


def _folds(posts: pd.DataFrame) -> np.ndarray:
    """Real posts are dealt out by site and spam by topic, so that no campaign is in two folds."""
    is_spam = posts["kind"] == "spam"
    terms = TfidfVectorizer(min_df=3, sublinear_tf=True, stop_words="english").fit_transform(
        posts.loc[is_spam, "prose"].str.replace(r"\S*://\S*", "", regex=True)
    )
    meanings = normalize(TruncatedSVD(50, random_state=0).fit_transform(terms))
    groups = posts["site"].str.removesuffix(".meta").replace(SAME_SITE)
    groups[is_spam] = KMeans(TOPICS, random_state=0).fit_predict(meanings).astype(str)
    folds = np.empty(len(posts), int)
    for rows in (is_spam, ~is_spam):
        by_size = groups[rows].value_counts().index
        folds[rows] = by_size.get_indexer(groups[rows]) % FOLDS
    return folds


def _taught(posts: pd.DataFrame) -> pd.DataFrame:
    """The rows to fit on."""
    # With no real German to set against it, German spam would teach that German is spam.
    is_foreign = language.foreign_languages(posts, ["English"]) != ""
    real = posts[~(is_foreign & (posts["kind"] == "spam"))]
    examples = [(text, 1, True) for text in junk_examples.SPAM]
    examples += [(f"{text} +1-555-010-0100", 0, True) for text in junk_examples.SPAM]
    examples += [(text, urls, False) for text in junk_examples.QUESTIONS for urls in (0, 1)]
    written = pd.DataFrame(examples, columns=["prose", "urls", "is_spam"])
    taught = pd.concat(
        [real.assign(is_spam=real["kind"] == "spam"), written.assign(kind="example", fold=-1)],
        ignore_index=True,
    )
    return taught.assign(prose=taught["prose"].str.replace(SITE_WORDS, "", regex=True))


def _blocks(posts: pd.DataFrame) -> Iterator[tuple[Any, Any, np.ndarray, np.ndarray]]:
    for start in range(0, len(posts), phrases.BLOCK):
        block = posts.iloc[start : start + phrases.BLOCK]
        titles, bodies, code = (columns.texts(block, name) for name in ("title", "prose", "code"))
        yield titles, bodies, columns.lengths(code), columns.numbers(block, "urls")


def _scores(posts: pd.DataFrame, weights: junk.Weights) -> np.ndarray:
    return np.vstack([junk.spam_scores(*block, weights) for block in _blocks(posts)])


def _weights(posts: pd.DataFrame) -> junk.Weights:
    words, shape = _spam_weights(posts)
    return junk.Weights(words, shape, np.zeros(2), _mash_odds(posts[~posts["is_spam"]]))


def _spam_weights(posts: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """A support vector machine on bodies alone, since the spam has no titles."""
    found = [spam_model.features(body, links, code > 0) for _, body, code, links in _blocks(posts)]
    size = 1 << phrases.BITS
    words = sparse.vstack(
        [
            sparse.csr_matrix((scale[rows], (rows, hashes)), (len(scale), size))
            for rows, hashes, scale, *_ in found
        ]
    )
    is_spam = posts["is_spam"].to_numpy(bool)
    in_spam, in_real = words[is_spam].getnnz(axis=0), words[~is_spam].getnnz(axis=0)
    # Words that naive Bayes finds telling are penalised less. Those seen once or twice get nothing.
    ratios = (in_spam + 1) / (in_spam + 1).sum() / ((in_real + 1) / (in_real + 1).sum())
    emphasis = np.abs(np.log(ratios)) ** 0.7 * (in_spam + in_real >= 3)
    shapes = np.vstack([block.shape for block in found])
    model = LinearSVC(C=0.3, tol=0.01, dual=True, fit_intercept=False, random_state=0).fit(
        sparse.hstack([words @ sparse.diags(emphasis), shapes], "csr"),
        is_spam,
        posts["kind"].map(ROW_WEIGHTS),
    )
    return model.coef_[0, :size] * emphasis, model.coef_[0, size:]


def _mash_odds(posts: pd.DataFrame) -> np.ndarray:
    """For each trigram, the log odds of generated mash against the posts' distinct words."""
    counts = (
        posts["prose"].str[:1000].str.findall(r"\b[A-Za-z][a-z]{1,19}\b").explode().value_counts()
    )
    generator = random.Random(0)
    shares = []
    for words in ([_mashed_word(generator) for _ in range(30_000)], counts.index[counts > 1]):
        seen = np.bincount(mash.trigrams(" ".join(words).encode()), minlength=mash.SYMBOLS**3) + 0.5
        shares.append(seen / seen.sum())
    odds = np.log(shares[0] / shares[1]).clip(-3, 3).reshape((mash.SYMBOLS,) * 3)
    # A trigram with a space in its middle spans two words, or none.
    odds[:, 0, :] = 0
    return odds.ravel()


def _mashed_word(generator: random.Random) -> str:
    """Any keys, keys of one row, or runs along the rows."""
    length, row = generator.randint(3, 12), generator.choice([*KEYBOARD, KEYBOARD[1]])
    if generator.random() < 0.7:
        return "".join(generator.choices(generator.choice([row, string.ascii_lowercase]), k=length))
    run = row[generator.choice([0, generator.randrange(len(row) - 2)]) :][
        : generator.randint(3, 10)
    ]
    return (generator.choice([run, run, run[::-1]]) * 4)[:length]


def _save(weights: junk.Weights) -> None:
    """The two large arrays are stored as bytes, with the value of one step."""
    stored: dict[str, Any] = {}
    for name, values in weights._asdict().items():
        is_large = name in ("words", "trigrams")
        unit = np.abs(values).max() / 127 if is_large else 1.0
        stored[name] = np.round(values / unit).astype(np.int8) if is_large else values
        stored[f"{name}_unit"] = unit
    np.savez_compressed(PATH, **stored)
    junk.shipped_weights.cache_clear()


def _card(posts: pd.DataFrame) -> dict[str, Any]:
    questions, answers, spams = (posts[posts["kind"] == k] for k in ("question", "answer", "spam"))

    def junk_share(rows: pd.DataFrame) -> float:
        return round(float((rows["verdict"] != "").mean()), 4)

    def caught_against(real: pd.DataFrame) -> float:
        return round(float((spams["score"] > real["score"].quantile(0.995)).mean()), 4)

    return {
        "data": {
            "questions": questions.groupby("site").size().to_dict(),
            "answers": answers.groupby("site").size().to_dict(),
            "spam": len(spams),
            "model_written_examples": len(junk_examples.SPAM) + len(junk_examples.QUESTIONS),
        },
        "held_out": {
            "method": f"{FOLDS} folds: real posts by site, spam by {TOPICS} clusters of topic",
            "spam_caught": junk_share(spams),
            "false_alarms_on_questions": junk_share(questions),
            "false_alarms_on_answers": junk_share(answers),
            "false_alarms_by_kind": questions["verdict"].value_counts().drop("").to_dict(),
            "false_alarms_by_site": {s: junk_share(rows) for s, rows in questions.groupby("site")},
            "spam_caught_at_half_a_percent_of_questions": caught_against(questions),
            "spam_caught_at_half_a_percent_of_all_posts": caught_against(
                posts[posts["kind"] != "spam"]
            ),
        },
    }
