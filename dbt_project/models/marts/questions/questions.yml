version: 2

models:
  - name: question_labels
    description: >
      One row per site and question, deleted ones included: what became of it.
    data_tests:
      - unique_key
    columns:
      - name: site
        description: The site's name.
      - name: question_id
        description: The question's post id on that site.
      - name: asked_at
        description: When the question was asked (UTC), as first seen.
      - name: owner_user_id
        description: Who asked it, as first seen; NULL if the account was already gone.
      - name: first_seen_on
        description: The date of the first snapshot that shows it.
      - name: last_seen_on
        description: The date of the last snapshot that shows it.
      - name: is_deleted
        description: >
          True if a whole snapshot after its last sighting lacks it, a source gives its
          DeletionDate, or two complete API replies leave it out; false if it came back, or if a
          later whole snapshot, a deletion list or a recheck shows it alive; else NULL.
      - name: deleted_at
        description: >
          Its DeletionDate, else the moment of the first snapshot or recheck that lacked it; NULL
          unless deleted.
      - name: deletion_reason
        description: >
          Inferred from its last seen state: `migrated`; the rule of `deletion_rules` that it would
          have met by `deleted_at`, such as `abandoned_closed`, `dead` or `abandoned`; or `other`.
          NULL unless deleted.
      - name: is_migrated
        description: Whether its history or the API shows a move to another site that was not rejected.
      - name: is_closed
        description: >
          Whether it had a ClosedDate in the last snapshot that supplied that column; NULL if none
          did.
      - name: closed_at
        description: Its ClosedDate in the last snapshot that supplied that column.
      - name: score
        description: Its last supplied score. Never a feature.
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
      - name: is_fit
        description: >
          Whether any target may be learned from the row: it was not migrated away, and when first
          seen it was not already deleted and stripped, nor without an owner where its source has
          owners.
      - name: is_fit_for_deleted
        description: >
          Whether the row may be used to train and evaluate `deleted`. As for `is_fit_for_closed`,
          and first seen within `survivor_days` of being asked, and not a survivor known only from a
          list that blanks its deleted questions.
      - name: is_fit_for_closed
        description: >
          Whether the row may be used to train and evaluate `closed`. It `is_fit`, and the
          label is known and was seen when the question was `settling_days` old or more.
      - name: is_fit_for_low_quality
        description: As `is_fit_for_closed`, for `low_quality`.
      - name: is_fit_for_quality_class
        description: As `is_fit_for_closed`, for `quality_class`.

  - name: question_text
    description: >
      One row per site and question: its text as asked. Where its first snapshot has history, that
      is revision 1, with the body rendered from Markdown. Otherwise it is the post as first seen.
    data_tests:
      - unique_key
      - relationships:
          arguments:
            column_name: (site, question_id)
            to: ref('question_labels')
            field: (site, question_id)
    columns:
      - name: site
        description: The site's name.
      - name: question_id
        description: The question's post id on that site.
      - name: title
        description: The title, without a `[closed]` or `[duplicate]` suffix.
      - name: body
        description: >
          The body as HTML that does not depend on the renderer. It has no closure banner, comments
          or unknown tags; no attributes but `href` and `src`; no link around a bare address; no
          entities but `&amp;` and `&lt;`; single spaces outside `<pre>`; and one line break
          after each block.
      - name: tags
        description: The tags as a list; NULL if the source has none.
      - name: text_source
        description: >
          `history` (as asked), `first_seen` (it may have been edited since) or `none`. Never a
          feature.

  - name: question_terms
    description: >
      One row per site, question, field and term. A term of the title or body is a run of letters in
      the visible text, code included, in lower case, that is no stop word, stemmed by Porter's original algorithm.
      Tags are left as they are.
    columns:
      - name: site
        description: The site's name.
      - name: question_id
        description: The question's post id on that site.
      - name: field
        description: >
          `title`, `body`, `mixed` (both) or `tags`.
      - name: term
        description: The stem, or the tag.
      - name: term_count
        description: How often it occurs in the field.
