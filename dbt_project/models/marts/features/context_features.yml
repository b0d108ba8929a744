version: 2

models:
  - name: int_network_accounts
    description: >
      One row per site and user with an AccountId, from the first snapshot to show one. The network
      hands out these ids in order, so the highest among the site's latest joiners tells how many
      accounts had been opened since the user's own.

  - name: context_features
    description: >
      One row per site and question: posting-time features beyond the papers', by the rules of
      `meta_features`. Tag and site figures count whole days before the asking. An earlier question
      is bad from when it was known to be closed, deleted or negative in score.
    data_tests:
      - unique_key
    columns:
      - name: site
        description: The site's name.
      - name: question_id
        description: The question's post id on that site.
      - name: account_age_minutes
        description: Minutes from the account's creation to the asking; 0 if the account is newer.
      - name: minutes_since_last_question
        description: Minutes since the asker's last question; NULL for a first question.
      - name: previous_closed_questions
        description: The asker's questions that had been closed.
      - name: previous_deleted_questions
        description: The asker's questions that were known to have been deleted.
      - name: comments_written
        description: Comments that the asker had written.
      - name: newer_network_accounts
        description: >
          Stack Exchange accounts opened between the asker's and the moment that they joined this
          site, from `int_network_accounts`. 0 for someone who was new to the whole network.
      - name: network_account_newness
        description: The share of the network's accounts at that moment that were no newer than theirs.
      - name: rarest_tag_questions
        description: Earlier questions in the least used of its tags.
      - name: commonest_tag_questions
        description: Earlier questions in the most used of its tags.
      - name: newest_tag_age_days
        description: Days since the first use of its newest tag.
      - name: lowest_tag_bad_rate
        description: >
          The lowest of its tags' shares of bad questions, each smoothed with ten questions at the
          site's rate.
      - name: highest_tag_bad_rate
        description: The highest of those shares.
      - name: average_tag_bad_rate
        description: The mean of those shares.
      - name: site_recent_bad_rate
        description: >
          Questions that turned bad on the site in the last 90 days, per question asked in them.
      - name: code_blocks
        description: Code blocks in the body.
      - name: images
        description: Images in the body.
      - name: list_items
        description: List items in the body.
      - name: paragraphs
        description: Paragraphs in the body.
      - name: unformatted_code_marks
        description: Semicolons, opening braces, equals signs and empty brackets in the prose.
      - name: question_marks
        description: Question marks in the prose.
      - name: title_is_question
        description: Whether the title ends in a question mark, as 1 or 0.
      - name: pleas
        description: Pleas and thanks in the prose, such as please, urgent and help me.
      - {name: is_first_post, description: 1 if the asker has no earlier question or answer.}
      - {name: exclamation_marks, description: Exclamation marks in the prose.}
      - {name: lower_case_i, description: 'How often the prose has "i" for "I" within a line.'}
      - {name: ends_without_stop, description: 1 if the prose ends in a letter from a to z.}
