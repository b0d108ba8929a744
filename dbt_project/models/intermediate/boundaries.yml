version: 2

# A mistyped fixture value becomes NULL without a word, so each boundary has a row on both sides.
unit_tests:
  - name: test_vote_is_known_from_the_midnight_after_its_first_stamp
    model: int_post_events
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('stg_votes')
        format: csv
        rows: |
          site,snapshot_date,vote_id,post_id,vote_type_id,creation_date
          s,2020-06-01,1,7,2,2020-03-01 00:00:00
          s,2020-09-01,1,7,2,2020-03-05 00:00:00
          s,2020-09-01,2,7,3,2020-03-02 23:59:59
      - {input: ref('stg_comments'), rows: []}
      - {input: ref('stg_post_history'), rows: []}
      - {input: ref('stg_posts'), rows: []}
      - {input: ref('int_deletion_proofs'), rows: []}
      - {input: ref('int_coverage'), rows: []}
    expect:
      format: csv
      rows: |
        kind,seen_on,known_at
        up,2020-06-01,2020-03-02 00:00:00
        down,2020-09-01,2020-03-03 00:00:00

  - name: test_history_is_strictly_earlier_and_from_no_later_snapshot
    model: int_asker_history
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('int_first_sightings')
        format: csv
        rows: |
          site,question_id,asked_at,snapshot_date,owner_user_id
          s,1,2020-03-02 00:00:00,2020-06-01,5
          s,2,2020-03-02 00:00:01,2020-06-01,5
          s,3,2020-03-02 00:00:01,2020-09-01,5
          s,4,2020-03-02 00:00:01,2020-12-01,5
      - input: ref('int_user_events')
        format: csv
        rows: |
          site,user_id,seen_on,known_at,kind,post_id,is_question
          s,5,2020-06-01,2020-03-01 10:00:00,posted,9,true
          s,5,2020-06-01,2020-03-02 00:00:00,up,9,true
          s,5,2020-09-01,2020-03-02 00:00:00,down,9,true
      - input: ref('int_coverage')
        format: csv
        rows: |
          site,snapshot_date,has_votes
          s,2020-06-01,true
          s,2020-09-01,true
          s,2020-12-01,false
      - {input: ref('int_accounts'), rows: []}
      - {input: ref('int_user_views'), rows: []}
      - {input: ref('int_listed_posts'), rows: []}
    expect:
      format: csv
      rows: |
        question_id,questions,up_votes,down_votes,positive_questions
        1,1,0,0,0
        2,1,1,0,1
        3,1,1,1,0
        4,1,,,

  - name: test_labels_wait_a_week_drop_old_survivors_and_forgive_a_return
    model: question_labels
    overrides: {macros: {is_incremental: false}}
    given:
      - input: ref('int_coverage')
        format: csv
        rows: |
          site,snapshot_date,moment,is_whole,lists_deletions,has_owners
          s,2021-05-31,2021-06-01 00:00:00,true,false,false
          s,2021-08-31,2021-09-01 00:00:00,true,false,false
          s,2021-11-30,2021-12-01 00:00:00,true,false,false
      - input: ref('int_question_states')
        format: csv
        rows: |
          site,snapshot_date,question_id,asked_at,score,is_stripped
          s,2021-05-31,1,2020-05-31 23:59:59,1,false
          s,2021-05-31,2,2020-06-01 00:00:00,1,false
          s,2021-05-31,3,2021-01-01 00:00:00,1,false
          s,2021-11-30,3,2021-01-01 00:00:00,1,false
          s,2021-11-30,4,2021-11-24 00:00:00,-1,false
          s,2021-11-30,5,2021-11-24 00:00:01,-1,false
      - input: ref('int_deletion_proofs')
        format: csv
        rows: |
          site,question_id,seen_on,known_at
          s,1,2021-08-31,2021-09-01 00:00:00
          s,2,2021-08-31,2021-09-01 00:00:00
          s,3,2021-08-31,2021-09-01 00:00:00
      - {input: ref('stg_rechecks'), rows: []}
      - {input: ref('deletion_rules'), rows: []}
    expect:
      format: csv
      rows: |
        question_id,is_deleted,is_low_quality,is_fit_for_deleted,is_fit_for_low_quality
        1,true,true,false,true
        2,true,true,true,true
        3,false,false,true,true
        4,,true,false,true
        5,,true,false,false
