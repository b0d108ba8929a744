seeds:
  - name: deletion_rules
    description: >
      The sites' automatic deletion rules, one row for each rule and period. Edit it to follow a
      change. An empty cell sets no condition. The rules until 2026-10-09 are from the sites' own
      FAQ; the change of that day is known from one secondary report only.
    config:
      column_types:
        valid_from: date
        valid_until: date
        min_age_days: integer
        min_closed_days: integer
        min_unedited_days: integer
        max_views_a_day: double
    columns:
      - {name: rule, description: Its name in `deletion_reason` and `due_rule`.}
      - {name: position, description: 'Of the rules that a question meets, the lowest is named.'}
      - {name: valid_from, description: Its first day.}
      - {name: valid_until, description: The day after its last.}
      - name: migration
        description: >
          `away` for the stub of a migration, `rejected` for a question that was migrated in and
          then closed, `none` for one that was not migrated in.
      - {name: min_age_days, description: Days since it was asked.}
      - {name: min_closed_days, description: Days since it was closed. A reopen vote defers it.}
      - {name: min_unedited_days, description: Days since its last edit.}
      - {name: max_score, description: The highest score.}
      - {name: max_score_without_owner, description: The same where the asker's account is gone.}
      - {name: max_answers, description: The most answers.}
      - {name: max_comments, description: The most comments.}
      - {name: max_views_a_day, description: The most views for each day of its age.}
      - {name: spares_duplicates, description: Whether a duplicate is left alone.}
      - {name: spares_good_answers, description: Whether an upvoted or accepted answer saves it.}
      - {name: spares_meta_sites, description: Whether meta sites are left alone.}
      - {name: spares_locked, description: Whether a locked question is left alone.}
