version: 2

sources:
  - name: pyscore
    schema: main
    description: >-
      What `pyscore evaluate` writes. An evaluation is one site, target, protocol and value of
      `is_outlook`; its models were all tested on the same rows.
    tables:
      - name: evaluation_datasets
        description: >-
          One row per evaluation, which is a site, target, protocol and value of `is_outlook`. It
          counts the rows that were cut into folds.
        columns:
          - &site {name: site, description: The site whose questions were tested.}
          - &target
            name: target
            description: The outcome that is predicted, `deleted`, `closed` or `low_quality`.
          - &protocol
            name: protocol
            description: >-
              How the rows were chosen and cut into folds in time, `rolling`, `paper` or
              `paper-balanced`.
          - &is_outlook
            name: is_outlook
            description: >-
              Whether a row of the evaluation is a question's state in a snapshot. Otherwise it is a
              question as it was asked.
          - {name: first_asked_at, description: When the earliest question was asked.}
          - {name: last_asked_at, description: When the latest question was asked.}
          - {name: questions, description: "The rows used, after sampling and dropping."}
          - {name: positives, description: How many of them had the outcome.}
          - {name: negatives, description: How many of them did not.}
          - name: dropped_for_rare_tag
            description: Questions left out because no other has their only tag. 0 for `rolling`.
          - name: dropped_for_balance
            description: Negatives left out by `paper-balanced`. 0 for the other protocols.
          - name: fingerprint
            description: >-
              A digest of the question ids and labels. An evaluation with another digest drops the
              earlier models' rows.
          - {name: evaluated_at, description: "When a model was last evaluated here, in UTC."}

      - name: evaluation_predictions
        description: >-
          One row per site, target, protocol, model and test question, scored by a model that was
          fitted on earlier rows. Where `is_outlook`, a question has a row for each of its states.
        columns:
          - *site
          - *target
          - *protocol
          - *is_outlook
          - &model {name: model, description: "The model's name, such as `stacked`."}
          - &fold {name: fold, description: "The fold's number in time order, from 1."}
          - {name: question_id, description: The question's id on its site.}
          - {name: score, description: "The risk that the model gave it, from 0 to 1."}
          - {name: label, description: Whether it had the outcome.}
          - {name: is_flagged, description: Whether the model fitted for this fold flagged it.}

      - name: evaluation_folds
        description: >-
          One row per site, target, protocol, model and fold. Measures and times are NULL unless
          `status` is `scored`.
        columns:
          - *site
          - *target
          - *protocol
          - *is_outlook
          - *model
          - *fold
          - name: status
            description: Either `scored`, or why the fold has no figures, as in `one class in test`.
          - {name: train_rows, description: "The training rows, without `borrowed_rows`."}
          - {name: train_positives, description: How many of `train_rows` had the outcome.}
          - name: borrowed_rows
            description: >-
              Further training rows, asked before the test began. They are other sites' questions,
              or for the outlook the site's own that were first seen in old age.
          - {name: test_rows, description: The rows that the fold tests on.}
          - &test_positives
            name: test_positives
            description: How many of `test_rows` had the outcome.
          - {name: test_starts_at, description: When the earliest test question was asked.}
          - {name: test_ends_at, description: When the latest test question was asked.}
          - &base_rate
            name: base_rate
            description: The share of test rows that had the outcome.
          - &precision
            name: precision
            description: The share of flagged rows that had the outcome. Undefined with no flags.
          - &recall
            name: recall
            description: The share of rows with the outcome that were flagged.
          - &f1
            name: f1
            description: The harmonic mean of precision and recall. A fold with no flags has 0.
          - &roc_auc
            name: roc_auc
            description: The chance that a positive row outranks a negative one. A tie counts half.
          - &pr_auc
            name: pr_auc
            description: Average precision. Chance is near the base rate.
          - &precision_at_top
            name: precision_at_top
            description: The share of the riskiest tenth of rows that had the outcome.
          - &brier
            name: brier
            description: The mean squared difference between score and label. Lower is better.
          - &calibration_error
            name: calibration_error
            description: >-
              The gap between mean score and share of positives in ten bins of equal width, weighted
              by their rows. Lower is better.
          - &build_seconds {name: build_seconds, description: CPU seconds to fit on one fold.}
          - &predict_seconds
            name: predict_seconds
            description: CPU seconds to score one fold's test rows.
          - name: alpha
            description: >-
              The weight that DelPredictor gave its text classifier; its meta classifier has the
              rest. NULL for other kinds of model.
          - name: text_threshold
            description: The threshold of DelPredictor's text classifier. NULL for other kinds.
          - name: meta_threshold
            description: The threshold of DelPredictor's meta classifier. NULL for other kinds.

      - name: evaluation_results
        description: >-
          One row per site, target, protocol and model. Each measure and time is the mean over the
          scored folds where it is defined.
        columns:
          - *site
          - *target
          - *protocol
          - *is_outlook
          - *model
          - {name: folds, description: How many folds the protocol has.}
          - {name: scored_folds, description: How many had both classes in training and in test.}
          - {name: test_rows, description: The test rows of all the scored folds.}
          - *test_positives
          - *base_rate
          - &base_rate_low
            name: base_rate_low
            description: &low The lower end of this measure's 95% bootstrap interval.
          - &base_rate_high
            name: base_rate_high
            description: &high The upper end of this measure's 95% bootstrap interval.
          - *precision
          - &precision_low {name: precision_low, description: *low}
          - &precision_high {name: precision_high, description: *high}
          - *recall
          - &recall_low {name: recall_low, description: *low}
          - &recall_high {name: recall_high, description: *high}
          - *f1
          - &f1_low {name: f1_low, description: *low}
          - &f1_high {name: f1_high, description: *high}
          - *roc_auc
          - &roc_auc_low {name: roc_auc_low, description: *low}
          - &roc_auc_high {name: roc_auc_high, description: *high}
          - *pr_auc
          - &pr_auc_low {name: pr_auc_low, description: *low}
          - &pr_auc_high {name: pr_auc_high, description: *high}
          - *precision_at_top
          - &precision_at_top_low {name: precision_at_top_low, description: *low}
          - &precision_at_top_high {name: precision_at_top_high, description: *high}
          - *brier
          - &brier_low {name: brier_low, description: *low}
          - &brier_high {name: brier_high, description: *high}
          - *calibration_error
          - &calibration_error_low {name: calibration_error_low, description: *low}
          - &calibration_error_high {name: calibration_error_high, description: *high}
          - *build_seconds
          - *predict_seconds

      - name: evaluation_pooled
        description: >-
          One row per target, protocol and model that was evaluated on several sites at once. Each
          measure is the mean of the sites' figures, and each site counts once.
        columns:
          - {name: site, description: Always `(pooled)`.}
          - *target
          - *protocol
          - *is_outlook
          - *model
          - {name: sites, description: The sites that the means are over.}
          - *base_rate
          - *base_rate_low
          - *base_rate_high
          - *precision
          - *precision_low
          - *precision_high
          - *recall
          - *recall_low
          - *recall_high
          - *f1
          - *f1_low
          - *f1_high
          - *roc_auc
          - *roc_auc_low
          - *roc_auc_high
          - *pr_auc
          - *pr_auc_low
          - *pr_auc_high
          - *precision_at_top
          - *precision_at_top_low
          - *precision_at_top_high
          - *brier
          - *brier_low
          - *brier_high
          - *calibration_error
          - *calibration_error_low
          - *calibration_error_high

      - name: evaluation_comparisons
        description: >-
          One row per site, target, protocol, model, baseline and measure. Both models get the same
          resamples, so the interval is paired.
        columns:
          - {name: site, description: "The site, or `(pooled)` for the mean over several."}
          - *target
          - *protocol
          - *is_outlook
          - *model
          - {name: baseline, description: The model that `model` is compared with.}
          - {name: measure, description: "A measure in `evaluation_results`, such as `roc_auc`."}
          - {name: difference, description: The model's figure less the baseline's.}
          - {name: low, description: The lower end of the difference's 95% bootstrap interval.}
          - {name: high, description: The upper end of the difference's 95% bootstrap interval.}

      - name: evaluation_information_gain
        description: >-
          One row per site, target, protocol, scored fold and feature, measured on the fold's
          training rows. The `rolling` protocol has none.
        columns:
          - *site
          - *target
          - *protocol
          - *is_outlook
          - *fold
          - {name: feature, description: One of DelPredictor's text scores or meta features.}
          - name: bits
            description: >-
              The information gain about the label, with the feature cut into intervals by Fayyad
              and Irani's rule. 0 where no cut is accepted.
          - name: bits_in_deciles
            description: >-
              The gain with cuts at the deciles. It ranks weak features too, but is above 0 for
              noise.
