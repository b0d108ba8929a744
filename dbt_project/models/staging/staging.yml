# These models are stable: a release may add a column, and takes none away.
models:
  - name: stg_snapshots
    description: One row per loaded snapshot (`site`, `snapshot_date`), with the columns of `snapshots`.
    columns:
      - name: is_undated
        description: Whether it is an export with no date, which counts as the site's latest.
      - name: is_copy
        description: Whether its posts are just as an earlier snapshot has them, so it proves nothing.
      - name: cut_tables
        description: The tables that it has, but empty or plainly cut. No feature is counted in them.
    data_tests:
      - unique_key:
          arguments: {columns: [site, snapshot_date]}
          config: {tags: thorough}

  - name: stg_posts
    description: >
      One row per `site`, `snapshot_date` and `post_id`: the row as that snapshot shows it. The
      columns are described with `posts`.
    data_tests:
      - unique_key:
          arguments: {columns: [site, snapshot_date, post_id]}
          config: {tags: thorough}
      - relationships:
          arguments:
            column_name: (site, snapshot_date)
            to: ref('stg_snapshots')
            field: (site, snapshot_date)
          config: {tags: thorough}

  - name: stg_users
    description: >
      One row per `site`, `snapshot_date` and `user_id`: the row as that snapshot shows it. The
      columns are described with `users`.
    data_tests:
      - unique_key:
          arguments: {columns: [site, snapshot_date, user_id]}
          config: {tags: thorough}

  - name: stg_votes
    description: >
      One row per `site`, `snapshot_date` and `vote_id`: the row as that snapshot shows it. The
      columns are described with `votes`.
    data_tests:
      - unique_key:
          arguments: {columns: [site, snapshot_date, vote_id]}
          config: {tags: thorough}

  - name: stg_comments
    description: >
      One row per `site`, `snapshot_date` and `comment_id`: the row as that snapshot shows it. The
      columns are described with `comments`.
    data_tests:
      - unique_key:
          arguments: {columns: [site, snapshot_date, comment_id]}
          config: {tags: thorough}

  - name: stg_badges
    description: >
      One row per `site`, `snapshot_date` and `badge_id`: the row as that snapshot shows it. The
      columns are described with `badges`.
    data_tests:
      - unique_key:
          arguments: {columns: [site, snapshot_date, badge_id]}
          config: {tags: thorough}

  - name: stg_post_history
    description: >
      One row per `site`, `snapshot_date` and `post_history_id`: the row as that snapshot shows it. The
      columns are described with `post_history`.
    data_tests:
      - unique_key:
          arguments: {columns: [site, snapshot_date, post_history_id]}
          config: {tags: thorough}

  - name: stg_post_links
    description: >
      One row per `site`, `snapshot_date` and `post_link_id`: the row as that snapshot shows it. The
      columns are described with `post_links`.
    data_tests:
      - unique_key:
          arguments: {columns: [site, snapshot_date, post_link_id]}
          config: {tags: thorough}

  - name: stg_tags
    description: >
      One row per `site`, `snapshot_date` and `tag_id`: the row as that snapshot shows it. The
      columns are described with `tags`.
    data_tests:
      - unique_key:
          arguments: {columns: [site, snapshot_date, tag_id]}
          config: {tags: thorough}

  - name: stg_lookups
    description: >
      What came with each question that `pyscore fetch` saw: one row per `site`, `snapshot_date`
      and `question_id`.
    columns:
      - name: question_id
        data_type: bigint
        description: The question.
      - name: seen_at
        data_type: timestamp
        description: The day's last fetch that showed it.
      - name: comments_listed_at
        data_type: timestamp
        description: The day's last fetch that got all of its comments, if one did.
      - name: answers_listed_at
        data_type: timestamp
        description: The day's last fetch that got all of its answers, if one did.

  - name: stg_rechecks
    description: >
      The ids that complete, successful API rechecks asked for: one row per `site`,
      `snapshot_date` and `question_id`, from the last check of the day.
    data_tests:
      - unique_key:
          arguments: {columns: [site, snapshot_date, question_id]}
          config: {tags: thorough}
    columns:
      - name: question_id
        data_type: bigint
        description: The id asked for.
      - name: checked_at
        data_type: timestamp
        description: When the reply came.
      - name: is_missing
        data_type: boolean
        description: Whether the reply lacked the question.
      - name: missing_replies
        data_type: bigint
        description: How many replies in a row lacked it that day. It is deleted after two, on any days.
