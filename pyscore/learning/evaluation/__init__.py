"""Time-ordered evaluation: protocols, measures, bootstrap intervals and result tables."""

# Models that agree in these were tested on the same rows.
KEYS = ["run", "site", "target", "protocol", "is_outlook"]
POOLED = "(pooled)"  # the site of a figure over several sites
# With fewer test questions of either outcome, resampling says little of the uncertainty.
MIN_FOR_INTERVAL = 10
MEASURES = (
    "base_rate",
    "precision",
    "recall",
    "f1",
    "roc_auc",
    "pr_auc",
    "precision_at_top",
    "brier",
    "calibration_error",
)
