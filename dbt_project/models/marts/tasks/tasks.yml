version: 2

models:
  - name: question_frames
    description: >
      One row per site and question: all that a model may see at the moment of asking. After
      `is_owner_unknown` come the columns of the `feature_models`, as doubles. Training reads this
      view, and `pyscore score` runs its SQL on new questions.
    columns:
      - {name: site, description: The site's name.}
      - {name: question_id, description: The question's post id on that site.}
      - {name: asked_at, description: "When the question was asked (UTC), as first seen."}
      - {name: is_owner_unknown, description: Whether it had no owner where its source has owners.}
      - {name: title, description: The title as asked; empty if it is not known.}
      - {name: prose, description: "The body's plain text, without its code."}
      - {name: code, description: The body's code.}
      - {name: tags, description: The tags as asked.}
      - {name: title_terms, description: "The title's stems, sorted, without stop words."}
      - {name: body_terms, description: "The body's stems, sorted, without stop words."}
