"""Parquet tables to one table of labels, both papers' features, and terms."""

import math
import re
from collections import Counter
from pathlib import Path

import pandas as pd
from cmarkgfm import cmark

from benchmarks.baseline.history import history_features
from benchmarks.baseline.text import text_features


def main(tables: Path, target: Path) -> None:
    def read(table: str, columns: str) -> pd.DataFrame:
        return pd.read_parquet(tables / f"{table}.parquet", columns=columns.split())

    posts = read("Posts", "Id PostTypeId CreationDate OwnerUserId Score ClosedDate Title Body Tags")
    questions = posts.query("PostTypeId == 1").sort_values("CreationDate").set_index("Id")
    revisions = pd.read_parquet(
        tables / "PostHistory.parquet", filters=[("PostHistoryTypeId", "<=", 3)]
    )
    first = (
        revisions.sort_values("CreationDate")
        .drop_duplicates(["PostId", "PostHistoryTypeId"])
        .pivot(index="PostId", columns="PostHistoryTypeId", values="Text")
        .reindex(questions.index)
    )
    bodies = first[2].map(_render, na_action="ignore").fillna(questions["Body"])
    tags = first[3].fillna(questions["Tags"]).fillna("").str.findall(r"[^<>|\s]+")
    rows = map(text_features, first[1].fillna(questions["Title"]), bodies, tags, strict=True)
    features = pd.DataFrame(rows, index=questions.index)
    features["average_term_entropy"] = _term_entropy(features, questions["CreationDate"])
    features = features.join(history_features(read, questions.reset_index()))
    features["label"] = questions["ClosedDate"].notna() | (questions["Score"] < 0)
    features.to_parquet(target / "features.parquet")


def _render(markdown: str) -> str:
    html = cmark.markdown_to_html(markdown, cmark.Options.CMARK_OPT_UNSAFE)
    return re.sub(r"(?s)<!--.*?-->", "", html).replace("&quot;", '"')


def _term_entropy(features: pd.DataFrame, asked_at: pd.Series) -> list[float]:
    """From the questions of earlier months only."""
    uses: Counter[str] = Counter()
    earlier, means = 0, []
    texts = features["title_terms"] + " " + features["body_terms"]
    for _, month in texts.groupby(asked_at.dt.to_period("M")):
        term_sets = [set(text.split()) for text in month]
        for terms in term_sets:
            shares = (uses[term] / earlier for term in terms if term in uses)
            entropy = -sum(share * math.log2(share) for share in shares)
            means.append(entropy / len(terms) if terms and earlier else math.nan)
        for terms in term_sets:
            uses.update(terms)
        earlier += sum(map(bool, term_sets))
    return means
