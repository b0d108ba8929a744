version: 2

exposures:
  - name: training
    type: ml
    description: "`pyscore train` and `pyscore predict`, which fit saved models and apply them."
    owner: &owner {name: pyscore}
    depends_on:
      - ref('snapshots')
      - ref('question_labels')
      - ref('question_features')
      - ref('outlook_states')
      - ref('question_moments')
      - ref('moment_outcomes')
      - ref('deleted')
      - ref('closed')
      - ref('low_quality')
      - ref('duplicate')
      - ref('unanswered')
      - ref('int_first_sightings')
      - ref('int_asker_history')
      - ref('int_question_parts')
      - ref('int_term_counts')
      - source('pyscore', 'saved_models')

  - name: evaluation
    type: ml
    description: >-
      `pyscore evaluate`, which writes the `evaluation_*` tables, and with `--saved` reads them
      again.
    owner: *owner
    depends_on:
      - ref('snapshots')
      - ref('question_labels')
      - ref('question_features')
      - ref('outlook_states')
      - ref('question_moments')
      - ref('moment_outcomes')
      - ref('deleted')
      - ref('closed')
      - ref('low_quality')
      - ref('duplicate')
      - ref('unanswered')
      - ref('int_first_sightings')
      - ref('int_asker_history')
      - ref('int_question_parts')
      - ref('int_term_counts')
      - source('pyscore', 'evaluation_runs')
      - source('pyscore', 'evaluation_replay')
      - source('pyscore', 'evaluation_datasets')
      - source('pyscore', 'evaluation_folds')
      - source('pyscore', 'evaluation_predictions')
      - source('pyscore', 'evaluation_information_gain')

  - name: scoring
    type: ml
    description: >-
      `pyscore score`, which runs the SQL of the feature models on new questions, and gives the
      result to a saved model.
    owner: *owner
    depends_on:
      - ref('snapshots')
      - ref('question_labels')
      - ref('question_features')
      - ref('int_asks')
      - ref('int_coverage')
      - source('pyscore', 'saved_models')

  - name: refinement
    type: ml
    description: "`pyscore refine`, which writes `refined_queue` and the `refinement_*` tables."
    owner: *owner
    depends_on:
      - ref('snapshots')
      - ref('question_labels')
      - ref('quality_metrics')

  - name: queue
    type: application
    description: "`pyscore queue`, which lists the live, open questions by risk."
    owner: *owner
    depends_on:
      - ref('snapshots')
      - ref('question_labels')
      - ref('question_text')
      - ref('stg_posts')
      - source('pyscore', 'saved_models')
      - source('pyscore', 'predictions')
      - source('pyscore', 'decisions')
      - ref('int_review_states')

  - name: desk
    type: application
    description: "`pyscore serve`, which copies the queue and records decisions."
    owner: *owner
    depends_on:
      - ref('question_labels')
      - ref('question_text')
      - ref('int_review_states')
      - ref('stg_posts')
      - ref('stg_comments')
      - source('pyscore', 'predictions')
      - source('pyscore', 'evaluation_replay')

  - name: report
    type: dashboard
    description: "`pyscore report`, an HTML page of each site's outcomes, model quality and queue."
    owner: *owner
    depends_on:
      - ref('snapshots')
      - ref('question_labels')
      - ref('question_text')
      - ref('stg_posts')
      - source('pyscore', 'saved_models')
      - source('pyscore', 'predictions')
      - source('pyscore', 'evaluation_datasets')
      - source('pyscore', 'evaluation_predictions')
      - source('pyscore', 'evaluation_results')
      - source('pyscore', 'evaluation_groups')
      - ref('model_evaluations')

  - name: status
    type: application
    description: "`pyscore status`, which says what the warehouse holds and what to do next."
    owner: *owner
    depends_on:
      - ref('snapshots')
      - ref('question_labels')
      - ref('question_text')
      - source('pyscore', 'saved_models')
      - source('pyscore', 'evaluation_datasets')
      - source('pyscore', 'evaluation_results')
      - source('pyscore', 'evaluation_groups')
      - ref('model_evaluations')

  - name: data_explorer_queries
    type: analysis
    description: "`pyscore query --dialect tsql`, which shows these under Data Explorer's names."
    owner: *owner
    depends_on:
      - ref('snapshots')
      - ref('question_labels')
      - ref('posts')
      - ref('users')
      - ref('votes')
      - ref('comments')
      - ref('badges')
      - ref('post_history')
      - ref('post_links')
      - ref('tags')
      - ref('post_types')
      - ref('vote_types')
      - ref('post_history_types')
      - ref('close_reason_types')
      - ref('link_types')
