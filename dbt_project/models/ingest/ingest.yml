sources:
  - name: inbox
    description: >
      The file of `dumps/` that is being read, as temporary views. The loader finds and unpacks the
      files, points these views at one after another, and runs the raw model of each file's table.
    loader: pyscore.warehouse.archive
    database: temp
    schema: main
    tables:
      - name: xml_lines
        description: One row per line of an XML file, with its `line_hash`.
      - name: cells
        description: One row per row of any other file, as text under the standard column names.

  - name: archive
    description: The loader's record of what the raw tables hold. No build or refresh empties it.
    loader: pyscore.warehouse.archive
    schema: raw
    tables:
      - name: loaded_snapshots
        description: One row per `site` and `snapshot_date`, with its settings and files' digests.
      - name: loaded_tables
        description: One row per load (`load_id`), which is one table of one snapshot.
      - name: reused_rows
        description: >
          Lists of the `ids` of a load (`load_id`) whose values or long text another load had stored,
          with the loads that hold them (`values_in`, `text_in`).

models:
  - name: raw_snapshots
    description: >
      One row per loaded snapshot (`site`, `snapshot_date`). Its pre-hook loads what is new in
      `dumps/`, in one transaction.
  - name: raw_posts
    description: &versions >
      One row per version of a row, under the `load_id` that first had it. `text_in` names another
      load where that holds the same long text, and `line_hash` tells the line of XML that it was
      read from. Staging gives each snapshot's rows.
  - {name: raw_users, description: *versions}
  - {name: raw_votes, description: *versions}
  - {name: raw_comments, description: *versions}
  - {name: raw_badges, description: *versions}
  - {name: raw_post_history, description: *versions}
  - {name: raw_post_links, description: *versions}
  - {name: raw_tags, description: *versions}
  - {name: raw_rechecks, description: *versions}
  - {name: raw_lookups, description: *versions}
