version: 2

models:
  - name: question_features
    description: >
      One row per site and question: the view to train on. After the columns below come those of
      each model in the `feature_models` var, which are described with those models.
    data_tests:
      - unique_key
    columns:
      - name: site
        description: The site's name.
      - name: question_id
        description: The question's post id on that site.
      - name: asked_at
        description: When the question was asked (UTC), as first seen.
      - name: is_deleted
        description: >
          True if a whole snapshot after its last sighting lacks it, a source gives its
          DeletionDate, or two complete API replies leave it out; false if it came back, or if a
          later whole snapshot, a deletion list or a recheck shows it alive; else NULL.
      - name: is_closed
        description: >
          Whether it had a ClosedDate in the last snapshot that supplied that column; NULL if none
          did.
      - name: is_low_quality
        description: >
          True if known to be closed, deleted or negative in score; false if at least one of the
          three is known and none holds, or if it was migrated away; else NULL.
      - name: quality_class
        description: >
          The review-queue paper's class. D is closed or deleted; C has a negative score; A (score
          over 7) and B (1 to 7) have an accepted answer. NULL for the rest, and for migrated,
          edited and zero-score questions. Where no source supplies acceptance, the API's
          `is_answered` stands in; a condition with no data is dropped.
      - name: is_fit_for_deleted
        description: >
          Whether the row may be used to train and evaluate `deleted`. As for `is_fit_for_closed`,
          and first seen within `survivor_days` of being asked, and not a survivor known only from a
          list that blanks its deleted questions.
      - name: is_fit_for_closed
        description: >
          Whether the row may be used to train and evaluate `closed`. The label is known; it
          was seen when the question was `settling_days` old or more; it was not migrated away;
          and when first seen it was not already deleted and stripped, nor without an owner where
          its source has owners.
      - name: is_fit_for_low_quality
        description: As `is_fit_for_closed`, for `low_quality`.
      - name: is_fit_for_quality_class
        description: As `is_fit_for_closed`, for `quality_class`.
      - name: is_owner_unknown
        description: >
          Whether the question had no owner where its source has owners. Its history is NULL, and
          models score it with a typical one.
