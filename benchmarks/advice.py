"""`python -m benchmarks.advice WORKSPACE` prints the evidence for each piece of advice."""

import sys

import numpy as np
import pandas as pd

from pyscore import Workspace
from pyscore.learning.sense.advice import RULES, Draft, advice


def risk_ratio(sites: np.ndarray, has_trait: np.ndarray, is_bad: np.ndarray) -> np.ndarray:
    """Mantel-Haenszel's ratio within sites, and the ends of Greenland and Robins' 95% interval."""
    cells = {"having": has_trait, "lacking": ~has_trait}
    cells |= {"bad_having": has_trait & is_bad, "bad_lacking": ~has_trait & is_bad}
    having, lacking, bad_having, bad_lacking = (
        pd.DataFrame(cells).groupby(sites).sum().to_numpy(float).T
    )
    total = having + lacking
    above, below = (bad_having * lacking / total).sum(), (bad_lacking * having / total).sum()
    spread = having * lacking * (bad_having + bad_lacking) - bad_having * bad_lacking * total
    error = np.sqrt((spread / total**2).sum() / (above * below))
    return above / below * np.exp(np.array([0, -1.96, 1.96]) * error)


def evidence(questions: pd.DataFrame) -> pd.DataFrame:
    """A row for each rule, from frames that have a `label`."""
    draft, rows = Draft(questions), []
    for rule in RULES:
        is_known = draft.is_known[rule.part]
        has_trait = rule.applies(draft)[is_known]
        sites, is_bad = (
            questions["site"].to_numpy()[is_known],
            questions["label"].to_numpy(bool)[is_known],
        )
        ratio, low, high = risk_ratio(sites, has_trait, is_bad)
        rows.append(
            {
                "Trait": rule.trait,
                "Questions": f"{has_trait.sum():,} of {len(has_trait):,}",
                "Low quality with": f"{is_bad[has_trait].mean():.1%}",
                "Without": f"{is_bad[~has_trait].mean():.1%}",
                "Ratio within site (95%)": f"{ratio:.2f} ({low:.2f} to {high:.2f})",
            }
        )
    return pd.DataFrame(rows)


def main(workspace: Workspace) -> None:
    # Half of the Kaggle sample is closed by construction.
    questions = workspace.query(
        """
        select frames.* exclude (title_terms, body_terms), targets.label
        from question_frames as frames join low_quality as targets using (site, question_id)
        where site <> 'kaggle-2012' and not is_owner_unknown
        """
    )
    print(evidence(questions).to_markdown(index=False))
    whole = questions[questions["prose"] != ""]
    is_advised = pd.Series(map(bool, advice(whole))).groupby(whole["label"].to_numpy(bool)).mean()
    print(f"\nOf questions with a body, {is_advised[True]:.0%} of the low-quality ones get advice,")
    print(f"and {is_advised[False]:.0%} of the others.")


if __name__ == "__main__":
    main(Workspace(sys.argv[1], quiet=True))
