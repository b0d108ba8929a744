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
          - &site
            name: site
            data_type: varchar
            description: The site whose questions were tested.
          - &target
            name: target
            data_type: varchar
            description: The outcome that is predicted, `deleted`, `closed` or `low_quality`.
          - &protocol
            name: protocol
            data_type: varchar
            description: >-
              How the rows were chosen and cut into folds in time, `rolling`, `paper` or
              `paper-balanced`.
          - &is_outlook
            name: is_outlook
            data_type: boolean
            description: >-
              Whether a row of the evaluation is a question's state in a snapshot. Otherwise it is a
              question as it was asked.
          - name: first_asked_at
            data_type: timestamp
            description: When the earliest question was asked.
          - name: last_asked_at
            data_type: timestamp
            description: When the latest question was asked.
          - name: questions
            data_type: bigint
            description: "The rows used, after sampling and dropping."
          - {name: positives, data_type: bigint, description: How many of them had the outcome.}
          - {name: negatives, data_type: bigint, description: How many of them did not.}
          - name: dropped_for_rare_tag
            data_type: bigint
            description: Questions left out because no other has their only tag. 0 for `rolling`.
          - name: dropped_for_balance
            data_type: bigint
            description: Negatives left out by `paper-balanced`. 0 for the other protocols.
          - name: fingerprint
            data_type: varchar
            description: >-
              A digest of the question ids and labels. An evaluation with another digest drops the
              earlier models' rows.
          - name: evaluated_at
            data_type: timestamp
            description: "When a model was last evaluated here, in UTC."
          - name: undated_positives
            data_type: bigint
            description: >-
              How many of `positives` have an outcome that no source dates; or all of them, if none
              was known when the first fold began. A rolling fold trains on these as they ended.

      - name: evaluation_predictions
        description: >-
          One row per site, target, protocol, model and test question, scored by a model that was
          fitted on earlier rows. Where `is_outlook`, a question has a row for each of its states.
        columns:
          - *site
          - *target
          - *protocol
          - *is_outlook
          - &model
            name: model
            data_type: varchar
            description: "The model's name, such as `stacked`."
          - &fold
            name: fold
            data_type: integer
            description: "The fold's number in time order, from 1."
          - {name: question_id, data_type: bigint, description: The question's id on its site.}
          - name: score
            data_type: double
            description: "The risk that the model gave it, from 0 to 1."
          - {name: label, data_type: boolean, description: Whether it had the outcome.}
          - name: is_flagged
            data_type: boolean
            description: Whether the model fitted for this fold flagged it.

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
            data_type: varchar
            description: Either `scored`, or why the fold has no figures, as in `one class in test`.
          - name: train_rows
            data_type: bigint
            description: "The training rows, without `borrowed_rows`."
          - name: train_positives
            data_type: bigint
            description: How many of `train_rows` had the outcome.
          - name: borrowed_rows
            data_type: bigint
            description: >-
              Further training rows, asked before the test began. Only the outlook has any: the
              site's questions that were first seen in old age.
          - {name: test_rows, data_type: bigint, description: The rows that the fold tests on.}
          - &test_positives
            name: test_positives
            data_type: bigint
            description: How many of `test_rows` had the outcome.
          - name: test_starts_at
            data_type: timestamp
            description: When the earliest test question was asked.
          - name: test_ends_at
            data_type: timestamp
            description: When the latest test question was asked.
          - &base_rate
            name: base_rate
            data_type: double
            description: The share of test rows that had the outcome.
          - &precision
            name: precision
            data_type: double
            description: The share of flagged rows that had the outcome. Undefined with no flags.
          - &recall
            name: recall
            data_type: double
            description: The share of rows with the outcome that were flagged.
          - &f1
            name: f1
            data_type: double
            description: The harmonic mean of precision and recall. A fold with no flags has 0.
          - &roc_auc
            name: roc_auc
            data_type: double
            description: The chance that a positive row outranks a negative one. A tie counts half.
          - &pr_auc
            name: pr_auc
            data_type: double
            description: Average precision. Chance is near the base rate.
          - &precision_at_top
            name: precision_at_top
            data_type: double
            description: The share of the riskiest tenth of rows that had the outcome.
          - &brier
            name: brier
            data_type: double
            description: The mean squared difference between score and label. Lower is better.
          - &calibration_error
            name: calibration_error
            data_type: double
            description: >-
              The gap between mean score and share of positives in ten bins of equal width, weighted
              by their rows. Lower is better.
          - &build_seconds
            name: build_seconds
            data_type: double
            description: CPU seconds to fit on one fold.
          - &predict_seconds
            name: predict_seconds
            data_type: double
            description: CPU seconds to score one fold's test rows.
          - name: alpha
            data_type: double
            description: >-
              The weight that DelPredictor gave its text classifier; its meta classifier has the
              rest. NULL for other kinds of model.
          - name: text_threshold
            data_type: double
            description: The threshold of DelPredictor's text classifier. NULL for other kinds.
          - name: meta_threshold
            data_type: double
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
          - {name: folds, data_type: integer, description: How many folds the protocol has.}
          - name: scored_folds
            data_type: integer
            description: How many had both classes in training and in test.
          - name: test_rows
            data_type: bigint
            description: The test rows of all the scored folds.
          - *test_positives
          - *base_rate
          - &base_rate_low
            name: base_rate_low
            data_type: double
            description: &low The lower end of this measure's 95% bootstrap interval.
          - &base_rate_high
            name: base_rate_high
            data_type: double
            description: &high The upper end of this measure's 95% bootstrap interval.
          - *precision
          - &precision_low {name: precision_low, data_type: double, description: *low}
          - &precision_high {name: precision_high, data_type: double, description: *high}
          - *recall
          - &recall_low {name: recall_low, data_type: double, description: *low}
          - &recall_high {name: recall_high, data_type: double, description: *high}
          - *f1
          - &f1_low {name: f1_low, data_type: double, description: *low}
          - &f1_high {name: f1_high, data_type: double, description: *high}
          - *roc_auc
          - &roc_auc_low {name: roc_auc_low, data_type: double, description: *low}
          - &roc_auc_high {name: roc_auc_high, data_type: double, description: *high}
          - *pr_auc
          - &pr_auc_low {name: pr_auc_low, data_type: double, description: *low}
          - &pr_auc_high {name: pr_auc_high, data_type: double, description: *high}
          - *precision_at_top
          - &precision_at_top_low {name: precision_at_top_low, data_type: double, description: *low}
          - &precision_at_top_high
            name: precision_at_top_high
            data_type: double
            description: *high
          - *brier
          - &brier_low {name: brier_low, data_type: double, description: *low}
          - &brier_high {name: brier_high, data_type: double, description: *high}
          - *calibration_error
          - &calibration_error_low
            name: calibration_error_low
            data_type: double
            description: *low
          - &calibration_error_high
            name: calibration_error_high
            data_type: double
            description: *high
          - *build_seconds
          - *predict_seconds

      - name: evaluation_pooled
        description: >-
          One row per target, protocol and model that was evaluated on several sites at once. Each
          measure is the mean of the sites' figures, and each site counts once.
        columns:
          - {name: site, data_type: varchar, description: Always `(pooled)`.}
          - *target
          - *protocol
          - *is_outlook
          - *model
          - {name: sites, data_type: "varchar[]", description: The sites that the means are over.}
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
          - name: site
            data_type: varchar
            description: "The site, or `(pooled)` for the mean over several."
          - *target
          - *protocol
          - *is_outlook
          - *model
          - name: baseline
            data_type: varchar
            description: The model that `model` is compared with.
          - name: measure
            data_type: varchar
            description: "A measure in `evaluation_results`, such as `roc_auc`."
          - name: difference
            data_type: double
            description: The model's figure less the baseline's.
          - name: low
            data_type: double
            description: The lower end of the difference's 95% bootstrap interval.
          - name: high
            data_type: double
            description: The upper end of the difference's 95% bootstrap interval.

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
          - name: feature
            data_type: varchar
            description: One of DelPredictor's text scores or meta features.
          - name: bits
            data_type: double
            description: >-
              The information gain about the label, with the feature cut into intervals by Fayyad
              and Irani's rule. 0 where no cut is accepted.
          - name: bits_in_deciles
            data_type: double
            description: >-
              The gain with cuts at the deciles. It ranks weak features too, but is above 0 for
              noise.
