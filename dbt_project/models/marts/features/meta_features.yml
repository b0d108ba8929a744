version: 2

models:
  - name: meta_features
    description: >
      One row per site and question: the 47 features of Correa and Sureka that DelPredictor uses, as
      of the moment of asking. History counts events known strictly before it, and scores are
      rebuilt from votes, each of which counts from the midnight after its stamp. A feature is NULL
      where the question's first snapshot did not supply its input or owner, and a mean of nothing
      is NULL. The body is the visible prose and code of `int_question_parts`; `int_text_counts` says
      what a word is.
    data_tests:
      - unique_key
    columns:
      - name: site
        description: The site's name.
      - name: question_id
        description: The question's post id on that site.
      - name: account_age_days
        description: >
          >
          Whole days from the account's creation to the asking; 0 if the account is newer, or a whole
          snapshot does not have it yet.
      - name: previous_negative_questions
        description: The asker's earlier questions with a negative score at the moment of asking.
      - name: previous_positive_questions
        description: The asker's earlier questions with a positive score at the moment of asking.
      - name: previous_zero_score_questions
        description: The asker's earlier questions with a zero score at the moment of asking.
      - name: previous_negative_answers
        description: The asker's earlier answers with a negative score at the moment of asking.
      - name: previous_positive_answers
        description: The asker's earlier answers with a positive score at the moment of asking.
      - name: previous_zero_score_answers
        description: The asker's earlier answers with a zero score at the moment of asking.
      - name: previous_questions
        description: >
          The asker's earlier questions, including those deleted since a snapshot showed them.
      - name: previous_answers
        description: The asker's earlier answers; NULL from an export that holds no answers.
      - name: previous_badges
        description: The badges that the asker had earned.
      - name: questions_per_day
        description: Earlier questions divided by max(`account_age_days`, 1).
      - name: answers_per_day
        description: Earlier answers divided by max(`account_age_days`, 1).
      - name: average_answer_score
        description: Mean score of the earlier answers.
      - name: average_question_score
        description: Mean score of the earlier questions.
      - name: average_question_views
        description: >
          Mean view count of the asker's questions in the latest snapshot with view counts that was
          taken before the asking; NULL if there is none.
      - name: average_comments_received
        description: >
          Comments by anyone else on the asker's earlier questions and answers, per such post.
      - name: accepted_answer_share
        description: Share of the earlier answers that had been accepted (vote type 1).
      - name: average_favorites
        description: >
          Favourite votes per earlier question. NULL unless the snapshot holds a favourite vote, by
          anyone, from before the asking: newer dumps have none.
      - name: urls
        description: Web addresses in the body, counted as occurrences of `://` in its HTML.
      - name: tag_count
        description: Tags on the question.
      - name: code_characters
        description: Characters of code, in blocks and inline.
      - name: personal_pronouns
        description: >
          Words of the prose that are personal pronouns, by the model-written lists or the
          workspace's `liwc.dic`.
      - name: pronouns
        description: >
          Words of the prose that are pronouns, by the model-written lists or the workspace's
          `liwc.dic`.
      - name: space_words
        description: >
          Words of the prose that are words of space, by the model-written lists or the workspace's
          `liwc.dic`.
      - name: relativity_words
        description: >
          Words of the prose that are words of space, time or motion, by the model-written lists or
          the workspace's `liwc.dic`.
      - name: inclusive_words
        description: >
          Words of the prose that are inclusive words, by the model-written lists or the workspace's
          `liwc.dic`.
      - name: cognitive_words
        description: >
          Words of the prose that are words of thinking, by the model-written lists or the
          workspace's `liwc.dic`.
      - name: social_words
        description: >
          Words of the prose that are social words, by the model-written lists or the workspace's
          `liwc.dic`.
      - name: first_person_singular_pronouns
        description: >
          Words of the prose that are first person singular pronouns, by the model-written lists or
          the workspace's `liwc.dic`.
      - name: function_words
        description: >
          Words of the prose that are function words, by the model-written lists or the workspace's
          `liwc.dic`.
      - name: conjunctions
        description: >
          Words of the prose that are conjunctions, by the model-written lists or the workspace's
          `liwc.dic`.
      - name: prepositions
        description: >
          Words of the prose that are prepositions, by the model-written lists or the workspace's
          `liwc.dic`.
      - name: body_characters
        description: Characters of prose and of code.
      - name: body_letters
        description: Letters of any script in the body.
      - name: body_upper_case
        description: Upper-case letters in the body.
      - name: body_lower_case
        description: Lower-case letters in the body.
      - name: body_digits
        description: Decimal digits in the body.
      - name: body_whitespace
        description: Spaces and line breaks in the body.
      - name: body_special_characters
        description: >
          Characters of the body that are no letter, digit, white space or punctuation mark.
      - name: body_punctuation
        description: >
          Punctuation marks in the body, which are . , ; : ! ? ' " ( ) - ‘ ’ “ ” – — and …
      - name: body_words
        description: Words in the body.
      - name: body_short_words
        description: Words of at most 3 characters in the body.
      - name: body_unique_words
        description: Distinct words in the body.
      - name: body_average_word_length
        description: Mean characters per word of the body.
      - name: title_characters
        description: Characters in the title.
      - name: title_words
        description: Words in the title.
      - name: title_average_word_length
        description: Mean characters per word of the title.
