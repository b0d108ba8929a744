# The one declaration of the dump's columns: the loader reads their names and types from here.
# A table's key comes right after `site`; a file must have that column, and the `required` ones.
models:
  - name: posts
    description: >
      One row per question, answer or other post ever seen (`site`, `post_id`), each column in its last
      supplied state.
    config:
      meta: {required: [creation_date]}
    columns:
      - &site
        name: site
        description: The site's name in the workspace.
      - name: post_id
        data_type: bigint
        description: The dump's Id.
      - name: post_type_id
        data_type: bigint
        description: 1 for a question, 2 for an answer; the rest are wikis, nominations and articles.
      - name: accepted_answer_id
        data_type: bigint
        description: The answer that the asker accepted.
      - name: parent_id
        data_type: bigint
        description: The question that an answer belongs to.
      - name: creation_date
        data_type: timestamp
        description: When it was posted.
      - name: deletion_date
        data_type: timestamp
        description: When it was deleted, where a source says so.
      - name: score
        data_type: bigint
        description: Up votes less down votes.
      - name: view_count
        data_type: bigint
        description: A question's views.
      - name: body
        data_type: varchar
        description: The text, as HTML.
      - name: owner_user_id
        data_type: bigint
        description: The author; NULL once the account is deleted.
      - name: owner_display_name
        data_type: varchar
        description: The author's name, where there is no account.
      - name: last_editor_user_id
        data_type: bigint
        description: Who edited it last.
      - name: last_editor_display_name
        data_type: varchar
        description: The last editor's name, where there is no account.
      - name: last_edit_date
        data_type: timestamp
        description: When it was last edited.
      - name: last_activity_date
        data_type: timestamp
        description: When it, or an answer to it, last changed.
      - name: title
        data_type: varchar
        description: A question's title.
      - name: tags
        data_type: varchar[]
        description: A question's tags, in order.
      - name: answer_count
        data_type: bigint
        description: A question's answers, less the deleted ones.
      - name: comment_count
        data_type: bigint
        description: Its comments.
      - name: favorite_count
        data_type: bigint
        description: The users who bookmarked it.
      - name: closed_date
        data_type: timestamp
        description: When it was closed; NULL if it is open.
      - name: community_owned_date
        data_type: timestamp
        description: When it became a community wiki.
      - name: content_license
        data_type: varchar
        description: The licence of the text, such as CC BY-SA 4.0.
      - name: body_markdown
        data_type: varchar
        description: The text as Markdown, from the Kaggle file or the API.
      - name: is_answered
        data_type: boolean
        description: Whether the API counts it as answered.
      - name: closed_reason
        data_type: varchar
        description: Why it was closed, in the API's words.
      - name: locked_date
        data_type: timestamp
        description: When it was locked, from the API.
      - name: migrated_to
        data_type: varchar
        description: The site that it was moved to, from the API.
      - name: migrated_from
        data_type: varchar
        description: The site that it came from, from the API.
      - &first_seen_on
        name: first_seen_on
        description: The date of the first snapshot that has the row.
      - &last_seen_on
        name: last_seen_on
        description: The date of the last snapshot that has the row.

  - name: users
    description: >
      One row per account ever seen (`site`, `user_id`), each column in its last
      supplied state.
    config:
      meta: {required: []}
    columns:
      - *site
      - name: user_id
        data_type: bigint
        description: The dump's Id; -1 is Community.
      - name: reputation
        data_type: bigint
        description: Reputation at the snapshot.
      - name: creation_date
        data_type: timestamp
        description: When the account joined the site.
      - name: display_name
        data_type: varchar
        description: The name shown.
      - name: last_access_date
        data_type: timestamp
        description: The last visit.
      - name: website_url
        data_type: varchar
        description: The website in the profile.
      - name: location
        data_type: varchar
        description: The place in the profile.
      - name: about_me
        data_type: varchar
        description: The profile text, as HTML.
      - name: views
        data_type: bigint
        description: Views of the profile.
      - name: up_votes
        data_type: bigint
        description: Up votes cast.
      - name: down_votes
        data_type: bigint
        description: Down votes cast.
      - name: account_id
        data_type: bigint
        description: The id across all sites.
      - name: email_hash
        data_type: varchar
        description: In old dumps only.
      - name: age
        data_type: bigint
        description: In old dumps only.
      - name: profile_image_url
        data_type: varchar
        description: In old dumps only.
      - *first_seen_on
      - *last_seen_on

  - name: votes
    description: >
      One row per vote ever seen (`site`, `vote_id`), each column in its last
      supplied state.
    config:
      meta: {required: [post_id, vote_type_id, creation_date]}
    columns:
      - *site
      - name: vote_id
        data_type: bigint
        description: The dump's Id.
      - name: post_id
        data_type: bigint
        description: The post voted on, which may be deleted.
      - name: vote_type_id
        data_type: bigint
        description: 1 accepted, 2 up, 3 down, 5 favourite, 6 close, 8 and 9 bounty, 10 deletion, and more.
      - name: user_id
        data_type: bigint
        description: The voter, for favourites and bounties only.
      - name: creation_date
        data_type: timestamp
        description: The day of the vote, at midnight.
      - name: bounty_amount
        data_type: bigint
        description: The reputation offered or awarded.
      - *first_seen_on
      - *last_seen_on

  - name: comments
    description: >
      One row per comment ever seen (`site`, `comment_id`), each column in its last
      supplied state.
    config:
      meta: {required: [post_id, creation_date]}
    columns:
      - *site
      - name: comment_id
        data_type: bigint
        description: The dump's Id.
      - name: post_id
        data_type: bigint
        description: The post commented on.
      - name: score
        data_type: bigint
        description: Its up votes.
      - name: text
        data_type: varchar
        description: The text, as Markdown.
      - name: creation_date
        data_type: timestamp
        description: When it was written.
      - name: user_display_name
        data_type: varchar
        description: The author's name, where there is no account.
      - name: user_id
        data_type: bigint
        description: The author.
      - name: content_license
        data_type: varchar
        description: The licence of the text, such as CC BY-SA 4.0.
      - *first_seen_on
      - *last_seen_on

  - name: badges
    description: >
      One row per award of a badge ever seen (`site`, `badge_id`), each column in its last
      supplied state.
    config:
      meta: {required: [user_id, date]}
    columns:
      - *site
      - name: badge_id
        data_type: bigint
        description: The dump's Id.
      - name: user_id
        data_type: bigint
        description: Who earned it.
      - name: name
        data_type: varchar
        description: The badge's name.
      - name: date
        data_type: timestamp
        description: When it was awarded.
      - name: class
        data_type: bigint
        description: 1 gold, 2 silver, 3 bronze.
      - name: tag_based
        data_type: boolean
        description: Whether it is the badge of a tag.
      - *first_seen_on
      - *last_seen_on

  - name: post_history
    description: >
      One row per event in a post's history ever seen (`site`, `post_history_id`), each column in its last
      supplied state.
    config:
      meta: {required: [post_id, post_history_type_id, creation_date]}
    columns:
      - *site
      - name: post_history_id
        data_type: bigint
        description: The dump's Id.
      - name: post_history_type_id
        data_type: bigint
        description: 1 to 3 the first title, body and tags; 4 to 9 edits; 10 closed; 11 reopened; and more.
      - name: post_id
        data_type: bigint
        description: The post.
      - name: revision_guid
        data_type: varchar
        description: Shared by the rows of one revision.
      - name: creation_date
        data_type: timestamp
        description: When it happened.
      - name: user_id
        data_type: bigint
        description: Who did it.
      - name: user_display_name
        data_type: varchar
        description: Their name, where there is no account.
      - name: comment
        data_type: varchar
        description: The edit summary, or the code of a close reason.
      - name: text
        data_type: varchar
        description: The new Markdown, title or tags, or JSON that lists the voters.
      - name: content_license
        data_type: varchar
        description: The licence of the text, such as CC BY-SA 4.0.
      - *first_seen_on
      - *last_seen_on

  - name: post_links
    description: >
      One row per link between two posts ever seen (`site`, `post_link_id`), each column in its last
      supplied state.
    config:
      meta: {required: [post_id, related_post_id]}
    columns:
      - *site
      - name: post_link_id
        data_type: bigint
        description: The dump's Id.
      - name: creation_date
        data_type: timestamp
        description: When the link was made.
      - name: post_id
        data_type: bigint
        description: The post that links.
      - name: related_post_id
        data_type: bigint
        description: The post linked to.
      - name: link_type_id
        data_type: bigint
        description: 1 linked, 3 duplicate.
      - *first_seen_on
      - *last_seen_on

  - name: tags
    description: >
      One row per tag ever seen (`site`, `tag_id`), each column in its last
      supplied state.
    config:
      meta: {required: [tag_name]}
    columns:
      - *site
      - name: tag_id
        data_type: bigint
        description: The dump's Id.
      - name: tag_name
        data_type: varchar
        description: The tag.
      - name: count
        data_type: bigint
        description: Its questions at the snapshot.
      - name: excerpt_post_id
        data_type: bigint
        description: The post that holds its excerpt.
      - name: wiki_post_id
        data_type: bigint
        description: The post that holds its wiki.
      - name: is_moderator_only
        data_type: boolean
        description: Whether only moderators may use it.
      - name: is_required
        data_type: boolean
        description: Whether it is one of the tags of which a question needs one.
      - *first_seen_on
      - *last_seen_on

  - name: snapshots
    description: One row per loaded snapshot (`site`, `snapshot_date`).
    columns:
      - *site
      - name: snapshot_date
        description: The day that the snapshot shows.
      - name: moment
        description: The end of that day, or the time of its last fetch; the newest timestamp inside if later.
      - name: newest_at
        description: The newest timestamp inside.
      - name: is_whole
        description: Whether it has every live post, so that absence proves deletion.
      - name: lists_deletions
        description: Whether it would show a deleted question with its deletion date.
      - name: is_synthetic
        description: Whether it is generated, not real.
      - name: host
        description: The site's host, for links; NULL if unknown.
      - name: tables
        description: The tables that it supplies.
      - name: columns
        description: The columns that it supplies, such as `posts.body`.
      - name: posts_rows
        description: Its rows of `posts`; NULL without that table.
      - name: users_rows
        description: Its rows of `users`; NULL without that table.
      - name: votes_rows
        description: Its rows of `votes`; NULL without that table.
      - name: comments_rows
        description: Its rows of `comments`; NULL without that table.
      - name: badges_rows
        description: Its rows of `badges`; NULL without that table.
      - name: post_history_rows
        description: Its rows of `post_history`; NULL without that table.
      - name: post_links_rows
        description: Its rows of `post_links`; NULL without that table.
      - name: tags_rows
        description: Its rows of `tags`; NULL without that table.
