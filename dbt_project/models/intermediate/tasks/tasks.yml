version: 2

models:
  - name: int_question_frames
    description: >
      One row per site and question: all that a model may see at the moment of asking. That is the
      columns of the `feature_models` as doubles, the plain text, the tags and the stemmed terms.
      Training reads this view, and `pyscore score` runs its SQL on new questions.

  - name: int_question_targets
    description: One row per site, target and question that is fit to learn that target from.
    columns:
      - name: target
        description: "`deleted`, `closed` or `low_quality`."
      - name: label
        description: Whether the question had that outcome in the end.
      - name: known_at
        description: >
          When a true label could first be known: from the closure, the DeletionDate, or the votes
          that made the score negative. NULL if the label is false, or if no source dates it.
      - name: settled_at
        description: When the question was `settling_days` old.
