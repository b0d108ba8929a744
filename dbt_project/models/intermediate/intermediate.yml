version: 2

models:
  - name: int_coverage
    description: >
      One row per site and snapshot: what the snapshot supplies (`has_*`), and the latest moment of
      any snapshot before it. A feature is NULL where the question's first snapshot lacks its input.

  - name: int_question_states
    description: >
      One row per site, snapshot and question that the snapshot shows: the question's state then.
      Counts come from rows where the source has no count column. NULL means not supplied. No
      posting-time feature may read this model.

  - name: int_deletion_proofs
    description: >
      One row per site, question and proof that it was deleted: a later whole snapshot lacks it, a
      source gives its DeletionDate, or two complete API replies leave it out. `seen_on` is the
      proving snapshot. A proof stays here if the question comes back.

  - name: int_first_sightings
    description: >
      One row per site and question: `int_asks` without the body, to which `body_revision_id` or the
      first snapshot points.

  - name: int_question_parts
    description: >
      One row per site and question: its text as it is counted, with accents composed (NFC). `title`
      has single spaces, and the body is split in two. `code` is the text of each `<pre>` and
      `<code>` element, joined by line breaks. `prose` is the body without those elements, trimmed.
      Both have tags removed and entities decoded.

  - name: int_word_categories
    description: >
      One row per word, or prefix ending in `*`, with its categories: from the workspace's
      `liwc.dic` where it has the category, else from the `word_lists` seed.

  - name: int_text_counts
    description: >
      One row per site and question: the sums of its tokens' counts, for the title, the prose, and
      the body (prose and code together). A token is a run of characters between spaces or line
      breaks. Its word is the token in lower case, with ’ as ', from its first letter or digit to
      its last letter, mark or digit; a token with no letter or digit is no word. A word has a
      syllable for each run of a, e, i, o, u and y, at least one, less one for a silent ending: `e`
      after any character but a vowel or l; `le` after a vowel or l; `ed` after any but a vowel, d
      or t; `es` after any but a vowel, c, g, h, l, s, x or z. A token ends a sentence if it ends
      in . ! ? ؟ or 。, before any closing quotes or brackets, and its word is not e.g, i.e, vs, cf,
      mr, mrs or dr.

  - name: int_term_counts
    description: One row per site, question and term, with its count in the title and in the body.

  - name: int_term_statistics
    description: One row per site and question that has any term; its entropies and similarity.

  - name: int_term_totals
    description: >
      One row per site, series, term and month in which it was used: how many questions had used it by the
      month's end. The empty term counts the questions with any term. A question belongs to the
      month of its asking, or of the previous snapshot's moment if that is later, so that a new
      snapshot changes no total that an earlier question has read.

  - name: int_tag_series
    description: >
      `int_tag_totals` for each `series`: 1 until the site's first whole snapshot, and 2 from there.

  - name: int_post_events
    description: >
      One row per thing that happened to a post, however many snapshots report it: `known_at` is
      when it could be known, and `seen_on` the first snapshot to show it. A vote is known from the
      midnight after its stamp. A post is `accepted`, `closed` and `deleted` at most once; a closure
      comes from history type 10 where the snapshot has history, else from ClosedDate.

  - name: int_accounts
    description: One row per site and user, with when they joined and the first snapshot to say so.

  - name: int_listed_posts
    description: >
      One row per site, fetched day and post in an asker's list of posts. `has_earlier_questions`
      and `has_earlier_answers` say that this snapshot and earlier ones have all that the asker had
      written before it.

  - name: int_user_views
    description: One row per site, snapshot and user who has questions in it; their mean view count.

  - name: int_asker_history
    description: >
      One row per site and question: counts of its asker's events that were known strictly before
      it was asked, and shown by its first snapshot or an earlier one.

  - name: int_moments
    description: One row per site, question and moment, with the snapshot that it is read from.

  - name: int_question_changes
    description: >
      A row for each question and snapshot (`seen_on`) that may have changed its state, so that
      `triage` predicts again only for these. A pair can have several rows.

  - name: int_question_comments
    description: >
      One row per site and comment on a question, with its writer's record at the time: the
      questions that they had remarked on, and how many of those were then closed.

  - name: int_observed_counts
    description: >
      One row per site, question and dated snapshot, with its score and counts then, and what a
      fetch looked up.

  - name: int_review_states
    description: One row per site and question, with the state that a decision on it holds for.
