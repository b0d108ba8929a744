version: 2

sources:
  - name: pyscore
    schema: main
    description: What `pyscore train` and `pyscore predict` write.
    tables:
      - name: saved_models
        description: >-
          One row per site, model and target. Written by `pyscore train`.
        columns:
          - name: site
            data_type: varchar
            description: The site whose questions the model scores.
          - &model
            name: model
            data_type: varchar
            description: "The model's name, such as `stacked`."
          - &target
            name: target
            data_type: varchar
            description: The outcome that is predicted, such as `deleted` or `low_quality`.
          - name: model_version
            data_type: varchar
            description: >-
              A digest of the model's training rows and behaviour, so the same input gives the same
              version.
          - {name: trained_at, data_type: timestamp, description: "When it was trained, in UTC."}
          - name: threshold
            data_type: double
            description: A question is flagged from this probability on. Above 1, none is.
          - name: goal
            data_type: varchar
            description: >-
              What the threshold was chosen for, such as `best F1`, `precision 0.8`, `recall 0.5` or
              `budget 5%`.
          - name: is_goal_met
            data_type: boolean
            description: Whether the goal was reached out of sample. If not, the nearest is used.
          - name: is_current
            data_type: boolean
            description: >-
              Whether scoring and the queue use this model by default. A site has at most one, and
              it is never `triage` or an outlook model.
          - name: trained_on
            data_type: varchar
            description: The site whose labels it learned from, which is `site`.
          - name: odds_shift
            data_type: double
            description: Always 0.
          - name: is_default_target
            data_type: boolean
            description: Whether pyscore chose the target, because none was named.
          - name: training_rows
            data_type: bigint
            description: >-
              The site's labelled questions that it was given. An outlook model has a row for each
              question and snapshot.
          - name: positives
            data_type: bigint
            description: How many of `training_rows` had the outcome.
          - name: first_asked_at
            data_type: timestamp
            description: When the earliest of `training_rows` was asked.
          - name: last_asked_at
            data_type: timestamp
            description: When the latest of `training_rows` was asked.
          - name: held_out_precision
            data_type: double
            description: >-
              Of the held-out rows that the threshold flags, the share that had the outcome. NULL if
              it flags none. The threshold was chosen on these rows, so this is optimistic.
          - name: held_out_recall
            data_type: double
            description: >-
              Of the held-out rows that had the outcome, the share that is flagged. This and the
              precision are NULL with too few labels to hold any out.
          - name: held_out_flagged_share
            data_type: double
            description: The share of all held-out rows that is flagged.
          - name: file
            data_type: varchar
            description: "The model's file, in the workspace's `models` folder."
          - name: trained_on_build
            data_type: varchar
            description: >-
              A digest of the site's snapshots and feature SQL when the model was trained. The model
              is stale once they change.
          - name: predicted_on_build
            data_type: varchar
            description: >-
              A digest of the site's snapshots and feature SQL when the model's predictions were
              written. NULL until they are.
          - name: verdict
            data_type: varchar
            description: >-
              By its held-out scores: `proven` better than chance, `unproven` with too few labels to
              tell, or at `chance`.
          - name: weights
            data_type: varchar
            description: The shipped weights that it started from; NULL for none.
          - name: setup
            data_type: varchar
            description: >-
              A digest of its data, features and settings. An evaluation's figures are this model's
              only if `evaluation_runs.setups` has the same.
          - {name: row_condition, data_type: varchar, description: The SQL given as `--where`.}
          - name: left_out
            data_type: varchar[]
            description: The features that `--without` took away.
          - name: leaks
            data_type: varchar[]
            description: The features that fail the audit, and that `--allow-leak` let through.

      - name: predictions
        description: >-
          One row per site, question, saved model and target. Written by `pyscore predict`. An
          outlook model leaves out the deleted questions, and `triage` the closed ones too.
        columns:
          - {name: site, data_type: varchar, description: The question's site.}
          - {name: question_id, data_type: bigint, description: The question's id on its site.}
          - *model
          - *target
          - name: probability
            data_type: double
            description: >-
              The risk of the outcome, from 0 to 1. Some models, such as `delpredictor`, give a
              score that ranks questions but is not calibrated.
          - name: is_flagged
            data_type: boolean
            description: Whether `probability` reaches the model's threshold, or it is junk.
          - name: is_in_sample
            data_type: boolean
            description: >-
              Whether the model was trained on the outcome that it predicts here, which `triage`
              never was. Such rows flatter it, so measure quality with `evaluation_predictions`.
          - name: model_version
            data_type: varchar
            description: The version in `saved_models` that gave this row.
          - name: reasons
            data_type: varchar[]
            description: "What raises the risk, as a list of short phrases."
          - name: is_junk
            data_type: boolean
            description: >-
              Whether it reads as spam, gibberish or repetition. Its probability is then 0.9 or more.
