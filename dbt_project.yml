name: pyscore
version: "0.2.0"
profile: pyscore

model-paths: [dbt_project/models]
macro-paths: [dbt_project/macros]
seed-paths: [dbt_project/seeds]
test-paths: [dbt_project/tests]

flags:
  send_anonymous_usage_stats: false
  skip_nodes_if_on_run_start_fails: true

vars:
  # The models whose columns `question_features` offers for training. Add your own here.
  feature_models: [meta_features, quality_metrics, context_features]
  # The models that `--target` can name. Add your own here.
  target_models: [deleted, closed, low_quality, duplicate, unanswered, rejected]
  # For the `deleted` target, a question must have been first seen within this many days.
  survivor_days: 365
  # Questions younger than this at the site's latest snapshot have no settled outcome yet.
  settling_days: 7

on-run-start: "{{ pyscore.before_build() }}"
on-run-end: "{{ pyscore.after_build(results) }}"

models:
  pyscore:
    +materialized: table
    +pre-hook: "{{ before_model() }}"
    +post-hook: "{{ after_model() }}"
    ingest:
      +schema: raw
      +tags: loading
      tables:
        # These may hold the only copy of a row, so nothing empties them or drops a column.
        +materialized: incremental
        +full_refresh: false
        +on_schema_change: append_new_columns
        +pre-hook: "{{ open_no_file(model.name[4:]) }}"
    staging:
      +schema: staging
      +materialized: view
      +tags: loading
    intermediate:
      +schema: intermediate
    marts:
      +persist_docs: {relation: true, columns: true}
      tables:
        +materialized: view
        +tags: loading
      targets:
        +materialized: view

seeds:
  pyscore:
    +schema: seeds
