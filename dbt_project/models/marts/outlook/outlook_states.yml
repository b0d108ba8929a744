models:
  - name: outlook_states
    description: >
      One row per question and snapshot that shows it alive with a score: its state then, and
      whether it was gone by the next snapshot that could tell. Only the `outlook` models read it.
      These are snapshot-time values, so never use one to predict at the moment of asking.
    columns:
      - name: site
        description: The site.
      - name: question_id
        description: The question's id on its site.
      - name: snapshot_date
        description: The snapshot that gives the state.
      - name: asked_at
        description: When the question was asked.
      - name: age_days
        description: Days from asking to the snapshot's moment.
      - name: horizon_days
        description: >
          Days to `checked_on`. Where nothing has checked yet, the site's latest such gap, else 90.
      - name: score
        description: The score in the snapshot.
      - name: view_count
        description: Views in the snapshot.
      - name: answer_count
        description: Answers in the snapshot.
      - name: comment_count
        description: Comments on the question in the snapshot.
      - name: has_good_answer
        description: Whether an answer was upvoted or accepted.
      - name: has_accepted_answer
        description: Whether an answer was accepted.
      - name: is_closed
        description: Whether the snapshot shows it closed.
      - name: is_duplicate
        description: Whether it was marked as a duplicate.
      - name: is_owner_deleted
        description: Whether the asker's account was gone.
      - name: owner_posts
        description: The asker's posts in the snapshot; NULL if it is partial or has no asker.
      - name: owner_score
        description: The sum of those posts' scores.
      - name: owner_idle_days
        description: Days from the newest of those posts to the snapshot's moment.
      - name: due_rule
        description: >
          The automatic deletion rule that it meets within `horizon_days` if nothing changes:
          abandoned_closed, dead, abandoned, or NULL.
      - name: is_overdue
        description: Whether it seemed to meet a rule already, and yet was still there.
      - name: is_due
        description: Whether it has a `due_rule`.
      - name: is_ignored
        description: Whether it had no answer and no positive score.
      - name: checked_on
        description: >
          The next snapshot that could show it gone: a whole one, a deletion list that holds it, or
          an API recheck that asked for it, provided that it shows some question alive. NULL if
          there is none.
      - name: is_gone
        description: Whether it was deleted by `checked_on`, and has not returned for good.
      - name: is_current
        description: Whether this is the last state of a question not known to be deleted.
      - name: is_survivor
        description: Whether it was first seen more than `survivor_days` after it was asked.
      - name: is_fit
        description: >
          Whether the row may be learned from: its outcome is known, it is no migration, and it was
          `settling_days` old at the site's latest snapshot.
