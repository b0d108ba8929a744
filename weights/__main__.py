"""Writes the files of pyscore/learning/shipped, and the weights for junk."""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from pyscore.learning import shipped
from weights import asking, junk, sources, triage

FOLDER = Path(shipped.__file__).parent
SAMPLE = 1000  # questions of each site, by which it is known again


def fit_all(sites: list[sources.Site]) -> dict[str, dict[str, Any]]:
    """Weights from every source, and without each."""
    blocks = [(site, asking.Blocks.of(site), triage.Blocks.of(site)) for site in sites]
    fitted = {}
    for left_out in [None, *sorted({site.source for site in sites})]:
        name = shipped.without(left_out) if left_out else shipped.ALL
        print(f"Fitting {name}", flush=True)
        _, first, later = zip(*(b for b in blocks if b[0].source != left_out), strict=True)
        found = asking.fit(first)
        pairs = zip(found["values"], found["distances"], strict=True)
        fitted[name] = {
            "numbers": dict(zip(sites[0].columns, pairs, strict=True)),
            "style": found["style"],
            "meaning": found["meaning"],
            "embedded_by": sites[0].questions["embedded_by"][0],
            **triage.fit(later, [each.scores(found) for each in first]),
        }
    return fitted


def save(sites: list[sources.Site], fitted: dict[str, dict[str, Any]]) -> None:
    """Each large array is stored as bytes, with the value of one step."""
    arrays: dict[str, Any] = {}
    for name, weights in fitted.items():
        weights["units"] = {}
        for key in ("style", "meaning", "comments"):
            values = weights.pop(key)
            weights["units"][key] = unit = np.abs(values).max() / 127
            arrays[f"{name}/{key}"] = np.round(values / unit).astype(np.int8)
    rounded = json.loads(
        json.dumps(fitted, default=float), parse_float=lambda x: float(f"{float(x):.4g}")
    )
    arrays["numbers"] = np.frombuffer(json.dumps(rounded).encode(), np.uint8)
    samples = [site.questions[:: -(-len(site.questions) // SAMPLE)] for site in sites]
    arrays["source"] = np.repeat([site.source for site in sites], list(map(len, samples)))
    arrays["question_id"] = np.concatenate([rows["question_id"] for rows in samples])
    minutes = [rows["asked_at"].to_numpy("datetime64[m]").astype(np.int32) for rows in samples]
    np.savez_compressed(FOLDER / "weights.npz", **arrays, minute=np.concatenate(minutes))


def describe(site: sources.Site) -> dict[str, Any]:
    ended = site.moments.groupby("question_id")["label"].max()
    return {
        "source": site.source,
        "asked": [str(site.questions["asked_at"].iloc[end].date()) for end in (0, -1)],
        "labelled_questions": int(np.isfinite(site.labels).sum()),
        "low_quality": int(np.nansum(site.labels)),
        "closed_or_deleted_after_a_midnight": int(ended.sum()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    sources.add_options(parser)
    options = parser.parse_args()
    workspace = sources.build(options.data, options.folder)
    sites = sources.read(workspace)
    with threadpool_limits(1):  # more threads are slower here, and change the last digits
        save(sites, fit_all(sites))
    card = {
        "about": "The data behind weights.npz and ../sense/junk.npz, which hold no text.",
        "credit": "Posts and votes are by each site's users, under CC BY-SA. Spam was flagged by "
        "one site's users, and collected by Charcoal.",
        "sites": {site.name: describe(site) for site in sites},
        "junk": junk.fit(workspace, options.data / "more" / "spam.jsonl.gz"),
    }
    (FOLDER / "card.json").write_text(json.dumps(card, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
