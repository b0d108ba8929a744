version: 2

models:
  - name: quality_metrics
    description: >
      One row per site and question: the 40 metrics of the review-queue paper (11 Stack Overflow, 11
      readability, 18 popularity), as of the moment of asking, by the rules of `meta_features`.
      Readability formulas read the prose alone and are NULL if it has no word; `int_text_counts` says
      how words, syllables and sentence ends are found.
    columns:
      - name: site
        description: The site's name.
      - name: question_id
        description: The question's post id on that site.
      - name: body_length
        description: Characters of the body's HTML, code and tags included.
      - name: emails_count
        description: Tokens of the prose and code that hold an e-mail address.
      - name: lowercase_percentage
        description: Lower-case letters per 100 characters of title, prose and code.
      - name: spaces_count
        description: Spaces and line breaks in the title, prose and code.
      - name: tags_count
        description: Tags on the question.
      - name: text_speak_count
        description: Words of the title and prose in the model-written `text_speak` list.
      - name: title_body_similarity
        description: Cosine of the title's and the body's term counts; 0 if either has no term.
      - name: title_length
        description: Characters in the title.
      - name: capital_title
        description: Whether the title starts with an upper-case letter, as 1 or 0.
      - name: uppercase_percentage
        description: Upper-case letters per 100 characters of title, prose and code.
      - name: urls_count
        description: Web addresses in the body, counted as occurrences of `://` in its HTML.
      - name: average_term_entropy
        description: >
          Mean of -p log2 p over the distinct terms of the title and body, where p is the share of
          the site's questions from earlier calendar months that use the term (see
          `int_term_totals`). An unseen term gives 0. NULL with no such questions, no term or no
          body.
      - name: automated_readability_index
        description: Equal to 4.71 × letters and digits per word + 0.5 × words per sentence - 21.43.
      - name: coleman_liau_index
        description: >
          Equal to 0.0588 × letters per 100 words - 0.296 × sentences per 100 words - 15.8.
      - name: flesch_kincaid_grade_level
        description: Equal to 0.39 × words per sentence + 11.8 × syllables per word - 15.59.
      - name: flesch_reading_ease
        description: Equal to 206.835 - 1.015 × words per sentence - 84.6 × syllables per word.
      - name: gunning_fog_index
        description: >
          Equal to 0.4 × (words per sentence + the percentage of words with 3 or more syllables).
      - name: loc_percentage
        description: >
          Lines in code blocks, per 100 of those and the prose's lines that are not blank.
      - name: metric_entropy
        description: Shannon entropy of the body's term counts, in bits, divided by `body_length`.
      - name: sentences_count
        description: >
          Tokens of the prose that end a sentence, plus one if its last token has a letter or digit
          with no end mark after it. At least 1 if there is a word, else 0.
      - name: smog_grade
        description: >
          Equal to 1.043 × sqrt(30 × words with 3 or more syllables per sentence) + 3.1291.
      - name: words_count
        description: Words of the prose.
      - name: accepted_by_originator_votes
        description: The asker's answers that had been accepted (vote type 1).
      - name: approved_edit_suggestions
        description: Approved edit votes (type 16) on the asker's posts.
      - name: answer_badges_count
        description: The asker's badges for answers, as `int_user_events` lists them.
      - name: badges_tags_coverage
        description: Percentage of the question's tags for which the asker had a tag badge.
      - name: bounty_start_votes
        description: Bounties that the asker had offered (vote type 8), on anyone's question.
      - name: bounty_end_votes
        description: Bounty close votes (type 9) on the asker's posts.
      - name: close_votes
        description: >
          Closings of the asker's questions (history type 10). Without history, their closed
          questions; without ClosedDate too, close votes (type 6).
      - name: deletion_votes
        description: Deletion votes (type 10) on the asker's questions.
      - name: down_votes
        description: Down votes (type 3) on the asker's posts.
      - name: favorite_votes
        description: >
          Favourite votes (type 5) on the asker's questions; NULL where the snapshot has none from
          before the asking.
      - name: moderator_review_votes
        description: Moderator review votes (type 15) on the asker's questions.
      - name: offensive_votes
        description: Offensive votes (type 4) on the asker's posts.
      - name: reopen_votes
        description: >
          Reopenings of the asker's questions (history type 11); without history, reopen votes (type
          7).
      - name: question_badges_count
        description: The asker's badges for questions, as `int_user_events` lists them.
      - name: spam_votes
        description: Spam votes (type 12) on the asker's posts.
      - name: total_badges
        description: All the asker's badges.
      - name: undeletion_votes
        description: Undeletion votes (type 11) on the asker's questions.
      - name: up_votes
        description: Up votes (type 2) on the asker's posts.
