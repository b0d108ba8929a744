version: 2

# No dump holds these tables. The names are model-written from public descriptions of the schema.
# Stack Exchange adds codes, so nothing tests that a code in a dump is listed here.
seeds:
  - name: post_types
    description: One row per known kind of post. A dump may have other codes, so use a left join.
    config: &config
      schema: lookups
      persist_docs: {relation: true, columns: true}
      column_types: {post_type_id: bigint, name: varchar}
    columns:
      - name: post_type_id
        description: The code in `posts.post_type_id`.
        data_tests: &key [unique: {config: {tags: thorough}}]
      - &name
        name: name
        description: The code's name, as on Data Explorer, which may spell rarer ones otherwise.

  - name: vote_types
    description: One row per known kind of vote. A dump may have other codes, so use a left join.
    config:
      <<: *config
      column_types: {vote_type_id: bigint, name: varchar}
    columns:
      - name: vote_type_id
        description: The code in `votes.vote_type_id`.
        data_tests: *key
      - *name

  - name: post_history_types
    description: >-
      One row per known kind of event in a post's history. A dump may have other codes, so use a
      left join.
    config:
      <<: *config
      column_types: {post_history_type_id: bigint, name: varchar}
    columns:
      - name: post_history_type_id
        description: The code in `post_history.post_history_type_id`.
        data_tests: *key
      - *name

  - name: close_reason_types
    description: >-
      One row per known reason for closing a question. A dump may have other codes, so use a left
      join.
    config:
      <<: *config
      column_types: {close_reason_type_id: bigint, name: varchar}
    columns:
      - name: close_reason_type_id
        description: >-
          The code that `post_history.comment` holds as text, where `post_history_type_id` is 10.
          Codes under 100 are the older reasons.
        data_tests: *key
      - *name

  - name: link_types
    description: >-
      One row per known kind of link between posts. A dump may have other codes, so use a left join.
    config:
      <<: *config
      column_types: {link_type_id: bigint, name: varchar}
    columns:
      - name: link_type_id
        description: The code in `post_links.link_type_id`.
        data_tests: *key
      - *name
