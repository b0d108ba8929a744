version: 2

sources:
  - name: pyscore
    schema: main
    description: >-
      What `pyscore evaluate` writes. An evaluation is one run, site, target, protocol and value of
      `is_outlook`; its models were all tested on the same rows.
    tables:
      - name: evaluation_datasets
        description: >-
          One row per evaluation, which is a run, site, target, protocol and value of `is_outlook`. It
          counts the rows that were cut into folds.
        columns:
          - &site
            name: site
            data_type: varchar
            description: The site whose questions were tested.
          - &target
            name: target
            data_type: varchar
            description: The outcome that is predicted, such as `deleted` or `low_quality`.
          - &protocol
            name: protocol
            data_type: varchar
            description: >-
              How the rows were chosen and cut into folds in time, `rolling`, `paper`,
              `paper-balanced` or `replay`.
          - &is_outlook
            name: is_outlook
            data_type: boolean
            description: >-
              Whether a row of the evaluation is a question's state in a snapshot. Otherwise it is a
              question as it was asked.
          - &run
            name: run
            data_type: varchar
            description: The run's name. It begins with `unnamed` if the user gave none.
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
          - &fingerprint
            name: fingerprint
            data_type: varchar
            description: A digest of the question ids, their labels and their features' values.
          - &evaluated_at
            name: evaluated_at
            data_type: timestamp
            description: "When a model was last evaluated here, in UTC."
          - name: undated_positives
            data_type: bigint
            description: >-
              How many of `positives` have an outcome that no source dates; or that only
              snapshots after the first fold's start reveal, if no outcome was known before it. A
              rolling fold trains on these as they ended.
          - name: trains_on_later_rows
            data_type: boolean
            description: >-
              Whether the sites of `--train-site` had too little before the first fold, so that every
              fold trains on all of their rows.

      - name: evaluation_runs
        description: One row per evaluation, with all that is needed to repeat it.
        columns:
          - *site
          - *target
          - *protocol
          - *is_outlook
          - *run
          - {name: is_named, data_type: boolean, description: Whether the user named the run.}
          - *evaluated_at
          - {name: models, data_type: "varchar[]", description: "Its models, the leading one first."}
          - &train_sites
            name: train_sites
            data_type: varchar[]
            description: The sites that the training rows came from.
          - {name: row_condition, data_type: varchar, description: The SQL given as `--where`.}
          - name: left_out
            data_type: varchar[]
            description: The features that `--without` took away.
          - {name: features, data_type: "varchar[]", description: The numeric features on offer.}
          - name: weights
            data_type: varchar
            description: The shipped weights that the default models started from; NULL for none.
          - name: leaks
            data_type: varchar[]
            description: The features that fail the audit, and that `--allow-leak` let through.
          - {name: seeds, data_type: "bigint[]", description: Each model was fitted with each.}
          - {name: max_rows, data_type: bigint, description: The most questions taken of a site.}
          - {name: per_day, data_type: integer, description: The questions that a replay shows a day.}
          - *fingerprint
          - name: built_from
            data_type: varchar
            description: A digest of the site's snapshots, and of the features' and target's SQL.
          - {name: parameters, data_type: json, description: "Each model's parameters, by its name."}
          - name: estimators
            data_type: json
            description: Each of the user's own classifiers, unfitted, as a skops file in Base64.
          - name: setups
            data_type: json
            description: >-
              For each model, a digest of its data, features and settings. A saved model with the
              same `setup` is the one that these figures belong to.
          - name: prediction_digests
            data_type: json
            description: "For each model, a digest of its scores, which a repeat must give again."
          - name: own_labels
            data_type: json
            description: "The target's rows, if it was given from Python as a Series or a frame."
          - {name: snapshots, data_type: json, description: The digests of each snapshot's files.}
          - name: own_sql
            data_type: json
            description: The compiled SQL of the user's own dbt models behind features and target.
          - {name: versions, data_type: json, description: The versions of Python and the libraries.}

      - name: evaluation_predictions
        description: >-
          One row per evaluation, model, seed and test question, scored by a model that was
          fitted on earlier rows. Where `is_outlook`, a question has a row for each of its states.
        columns:
          - *site
          - *target
          - *protocol
          - *is_outlook
          - *run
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
          - &seed {name: seed, data_type: bigint, description: The seed that the model was given.}
          - name: is_newcomer
            data_type: boolean
            description: Whether it is its asker's first post on the site; NULL if that is unknown.
          - name: score_without_asker
            data_type: double
            description: "For the leading model: its score when fitted as by `--without asker`."
          - name: is_flagged_without_asker
            data_type: boolean
            description: Whether that fit flagged it.

      - name: evaluation_folds
        description: >-
          One row per evaluation, model, seed and fold. Measures and times are NULL unless
          `status` is `scored`.
        columns:
          - *site
          - *target
          - *protocol
          - *is_outlook
          - *run
          - *model
          - *fold
          - *seed
          - *train_sites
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
          One row per evaluation and model. Each measure and time is the mean over the seeds, and the
          scored folds where it is defined.
        columns:
          - *site
          - *target
          - *protocol
          - *is_outlook
          - *run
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
            description: &low >-
              The lower end of this measure's 95% bootstrap interval; NULL with under 10 test
              questions of either outcome.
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
          - *train_sites
          - {name: seeds, data_type: integer, description: How many seeds the means are over.}
          - &roc_auc_sd
            name: roc_auc_sd
            data_type: double
            description: &sd This measure's standard deviation over seeds; NULL with one seed.
          - &pr_auc_sd {name: pr_auc_sd, data_type: double, description: *sd}
          - &f1_sd {name: f1_sd, data_type: double, description: *sd}
          - name: roc_auc_without_asker
            data_type: double
            description: &blind "For the leading model: this measure as with `--without asker`."
          - {name: pr_auc_without_asker, data_type: double, description: *blind}
          - {name: f1_without_asker, data_type: double, description: *blind}

      - name: evaluation_groups
        description: >-
          One row per evaluation, model and group of askers, over all of the group's test questions.
          The leading model has two more, for its fit without the asker.
        columns:
          - *site
          - *target
          - *protocol
          - *is_outlook
          - *run
          - *model
          - name: is_without_asker
            data_type: boolean
            description: Whether the model was fitted as by `--without asker`.
          - name: askers
            data_type: varchar
            description: "`newcomers`, for whom it is the first post on the site, or `others`."
          - {name: questions, data_type: bigint, description: The group's test questions.}
          - {name: positives, data_type: bigint, description: How many of them had the outcome.}
          - *base_rate
          - name: mean_score
            data_type: double
            description: The mean risk that the model gave. It equals `base_rate` if calibrated.
          - *calibration_error
          - name: false_alarm_rate
            data_type: double
            description: The share of questions without the outcome that were flagged.
          - name: miss_rate
            data_type: double
            description: The share of questions with the outcome that were not flagged.
          - *roc_auc

      - name: evaluation_pooled
        description: >-
          One row per run, target, protocol and model that was evaluated on several sites at once. Each
          measure is the mean of the sites' figures, and each site counts once.
        columns:
          - {name: site, data_type: varchar, description: Always `(pooled)`.}
          - *target
          - *protocol
          - *is_outlook
          - *run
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
          - *roc_auc_sd
          - *pr_auc_sd
          - *f1_sd

      - name: evaluation_comparisons
        description: >-
          One row per evaluation, model, baseline and measure. Both models get the same
          resamples, so the interval is paired.
        columns:
          - name: site
            data_type: varchar
            description: "The site, or `(pooled)` for the mean over several."
          - *target
          - *protocol
          - *is_outlook
          - *run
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
          - name: p_value
            data_type: double
            description: The two-sided p-value of the paired bootstrap. The least is 0.002.
          - name: p_adjusted
            data_type: double
            description: >-
              `p_value` after Benjamini and Hochberg's correction, among the comparisons of this
              measure that were made together.
          - name: effect_size
            data_type: double
            description: "Cohen's d: the mean of the folds' differences over their deviation."
          - name: wilcoxon_p
            data_type: double
            description: The two-sided p-value of the signed-rank test over folds.

      - name: evaluation_information_gain
        description: >-
          One row per evaluation, scored fold and feature, measured on the fold's
          training rows. The `rolling` protocol has none.
        columns:
          - *site
          - *target
          - *protocol
          - *is_outlook
          - *run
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

      - name: evaluation_replay
        description: >-
          One row per replay, policy, day and candidate: a question that was open and under 7 days
          old at that midnight.
        columns:
          - *site
          - *target
          - *protocol
          - *is_outlook
          - *run
          - &policy
            name: policy
            data_type: varchar
            description: "`triage`, `stacked`, `newest` or `lowest-score`."
          - {name: day, data_type: date, description: The day that began at that midnight (UTC).}
          - {name: question_id, data_type: bigint, description: The question's id on its site.}
          - {name: score, data_type: double, description: A higher score is shown first.}
          - name: label
            data_type: boolean
            description: Whether it was closed or deleted within 30 days.
          - name: is_shown
            data_type: boolean
            description: Whether it was among the day's top that the policy had not shown before.
          - name: hours_of_warning
            data_type: double
            description: The time until that closure or deletion.

      - name: evaluation_replay_results
        description: One row per replay and policy.
        columns:
          - *site
          - *target
          - *protocol
          - *is_outlook
          - *run
          - *policy
          - {name: days, data_type: integer, description: From the first day replayed to the last.}
          - {name: questions, data_type: bigint, description: The questions that were candidates.}
          - {name: positives, data_type: bigint, description: How many were closed or deleted.}
          - {name: shown, data_type: bigint, description: The questions that the policy showed.}
          - {name: hits, data_type: bigint, description: How many of those were closed or deleted.}
          - {name: hit_rate, data_type: double, description: Hits as a share of those shown.}
          - name: hit_rate_low
            data_type: double
            description: The lower end of its 95% Wilson interval; NULL with under 10 positives.
          - {name: hit_rate_high, data_type: double, description: The upper end of that interval.}
          - {name: hits_a_day, data_type: double, description: Hits over days.}
          - name: hours_of_warning
            data_type: double
            description: The median time from showing a hit to its closure or deletion.
          - {name: pr_auc, data_type: double, description: Average precision over all candidates.}
          - *roc_auc
          - name: hit_rate_lift
            data_type: double
            description: The hit rate over that of the better of `newest` and `lowest-score`.
          - {name: pr_auc_lift, data_type: double, description: The same for `pr_auc`.}
