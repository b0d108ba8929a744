version: 2

models:
  - name: question_frames
    description: >
      One row per site and question: all that a model may see at the moment of asking. After
      `is_owner_unknown` come the columns of the `feature_models`, as doubles. Training reads this
      view, and `pyscore score` runs its SQL on new questions.
    columns:
      - &site {name: site, description: The site's name.}
      - &question_id {name: question_id, description: The question's post id on that site.}
      - {name: asked_at, description: "When the question was asked (UTC), as first seen."}
      - {name: is_owner_unknown, description: Whether it had no owner where its source has owners.}
      - {name: title, description: The title as asked; empty if it is not known.}
      - {name: prose, description: "The body's plain text, without its code."}
      - {name: code, description: The body's code.}
      - {name: tags, description: The tags as asked.}
      - {name: title_terms, description: "The title's stems, sorted, without stop words."}
      - {name: body_terms, description: "The body's stems, sorted, without stop words."}

  - name: question_targets
    description: One row per site, target and question that is fit to learn that target from.
    columns:
      - *site
      - *question_id
      - {name: target, description: "`deleted`, `closed` or `low_quality`."}
      - {name: label, description: Whether the question had that outcome in the end.}
      - name: known_at
        description: >
          When a true label could first be known: from the closure, `deleted_at`, or the votes that
          made the score negative. NULL if the label is false, or if no source dates it.
      - {name: settled_at, description: When the question was `settling_days` old.}
