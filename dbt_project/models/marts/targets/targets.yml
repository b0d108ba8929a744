version: 2

models:
  - name: deleted
    description: A target. One row per site and question that is fit for it; true if it was deleted.
    columns: &columns
      - {name: site, description: The site's name.}
      - {name: question_id, description: The question's post id on that site.}
      - {name: label, description: Whether the question had this outcome in the end.}
      - name: known_at
        description: When the label could first be known; NULL if no source dates it.

  - name: closed
    description: A target. One row per site and question that is fit for it; true if it is closed.
    columns: *columns

  - name: low_quality
    description: >
      A target. One row per site and question that is fit for it; true if it is closed, deleted or
      negative in score. It is known from the earliest of these.
    columns: *columns

  - name: duplicate
    description: >
      A target. One row per site and question that a source of closing reasons shows; true if it is
      closed as a duplicate, and NULL if it was closed after the last such source.
    columns: *columns

  - name: unanswered
    description: >
      A target. One row per site and question that a whole snapshot shows at 7 days old or more;
      true if no snapshot shows an answer from those 7 days.
    columns: *columns

  - name: rejected
    description: >
      A target. One row per site and question that a reviewer has decided on, but for those skipped;
      true if the decision was to close or delete it.
    columns: *columns
