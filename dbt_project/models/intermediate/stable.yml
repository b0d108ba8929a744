# The intermediate models that users build on. A release may add a column, and takes none away.
models:
  - name: int_asks
    description: >
      One row per site and question: who asked it, when, and its raw text, all from the first
      snapshot that shows it. It is the root of every model tagged `per_question`; `pyscore score`
      puts new questions in its place and runs those models again.
    data_tests:
      - unique_key:
          config: &thorough {tags: thorough}
      - relationships:
          arguments:
            column_name: (site, question_id)
            to: ref('question_labels')
            field: (site, question_id)
          config: *thorough
    columns:
      - &site {name: site, description: The site's name.}
      - {name: question_id, description: The question's post id on that site.}
      - {name: asked_at, description: When it was asked (UTC).}
      - {name: snapshot_date, description: The first snapshot that shows it.}
      - {name: owner_user_id, description: Who asked it; NULL if that snapshot does not say.}
      - {name: title, description: 'Its first title if that snapshot has history, else the one shown.'}
      - {name: body, description: The HTML shown; NULL where history gives the first revision.}
      - {name: body_markdown, description: 'Its first revision, else the Markdown shown, if any.'}
      - {name: tags, description: 'Its first tags, else those shown; NULL if the source has none.'}
      - {name: text_source, description: As in `question_text`. Never a feature.}

  - name: int_user_events
    description: >
      One row per event in a user's history: posting, commenting, a badge, and what others
      did to their posts. A post belongs to the first owner that a snapshot names, and nothing
      happens to it before it is written.
    data_tests:
      - relationships:
          arguments:
            column_name: (site, seen_on)
            to: ref('int_coverage')
            field: (site, snapshot_date)
          config: *thorough
    columns:
      - *site
      - {name: user_id, description: Whose history it is.}
      - name: seen_on
        description: The first snapshot to show it. A question may count it only if that is no later than its own.
      - name: known_at
        description: When it could be known. For a vote, that is the midnight after its stamp.
      - name: kind
        description: >
          What the user did: `posted`, `commented`, `bounty_start`, `answer_badge`, `question_badge` or
          `other_badge`. Or what happened to their post: `up`, `down`, `accepted`, `favorite`,
          `comment`, `offensive`, `spam`, `close_vote`, `reopen_vote`, `deletion_vote`,
          `undeletion_vote`, `bounty_end`, `moderator_review`, `edit_approved`,
          `closing` and `reopening` (each time), `closed` and `deleted` (once a post).
      - {name: post_id, description: The post concerned; NULL for a badge.}
      - {name: is_question, description: Whether that post is a question; NULL unless it is the user's own.}
      - {name: tag, description: The tag of a tag's badge.}

  - name: int_tag_totals
    description: >
      One row per site, tag and day with a change: running totals by that day's end. What a snapshot
      is the first to show counts no earlier than the moment of the snapshot before it, except that
      they start again with the site's first whole snapshot.
    data_tests:
      - unique_key:
          arguments: {columns: [site, tag, known_at]}
          config: *thorough
    columns:
      - *site
      - {name: tag, description: The tag. The empty one counts the whole site.}
      - {name: known_at, description: The midnight at the end of the day.}
      - {name: first_known_at, description: The tag's first `known_at`.}
      - {name: questions, description: The questions that had been asked with the tag.}
      - name: bad_questions
        description: Those of them that had been closed, deleted or negative in score.
