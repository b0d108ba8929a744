version: 2

models:
  - name: question_moments
    description: >
      One row per site, question and moment: its state as known then. The moments are its first seven
      midnights (UTC), the 14th, 30th and 90th, and that of each snapshot that shows it. A row is
      read from the first snapshot that could show it, and never changes. A column is NULL where
      that snapshot lacks what it needs. Votes count from the midnight after their day.
    columns:
      - &site {name: site, description: The site's name.}
      - &question_id {name: question_id, description: The question's post id on that site.}
      - &moment_at {name: moment_at, description: The moment (UTC).}
      - {name: age_days, description: The time since it was asked.}
      - {name: is_closed, description: "Whether it had been closed, and not reopened since."}
      - name: score
        description: Up votes less down votes; without votes, a dated snapshot's own at its moment.
      - {name: up_votes, description: Up votes on the question.}
      - {name: down_votes, description: Down votes on the question.}
      - {name: answers, description: Its answers.}
      - {name: answer_up_votes, description: Up votes on its answers.}
      - {name: has_accepted_answer, description: Whether an answer had been accepted.}
      - {name: edits, description: "Edits to its title, body or tags."}
      - {name: edits_by_asker, description: Those of the edits that the asker made.}
      - name: comments
        description: Comments on it. The automatic ones about a possible duplicate never count.
      - {name: comments_by_asker, description: Those of the comments that the asker wrote.}
      - {name: commenters, description: The other people who had commented.}
      - {name: awaits_reply, description: Whether the last comment was someone else's.}
      - {name: hours_since_comment, description: The time since someone else last commented.}
      - name: objections
        description: Other people's comments with a phrase such as "off-topic" or "too broad".
      - {name: objection, description: The first such phrase.}
      - name: commenter_closure_rate
        description: >
          Of the questions that a commenter had remarked on before, the share then closed; the
          highest among its commenters.
      - {name: comment_text, description: "Other people's comments, one a line."}
      - name: links_added
        description: Questions that it had been linked to since the asking, as by a comment.
      - name: links_to_originals
        description: Those of the linked questions that already had duplicates.

  - name: moment_outcomes
    description: >
      One row per row of `question_moments` that is 30 days or more before the site's latest moment,
      where a source gives closures: what `triage` learns.
    columns:
      - *site
      - *question_id
      - *moment_at
      - {name: label, description: Whether it was closed or deleted in the next 30 days.}
      - {name: known_at, description: When that happened; NULL if it did not.}
      - {name: settled_at, description: The end of the 30 days.}
      - name: is_fit
        description: >
          Whether it may be learned from: it was not migrated, and was watched for the whole 30 days.
