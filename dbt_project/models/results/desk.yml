version: 2

sources:
  - name: pyscore
    schema: main
    description: What the review desk and `pyscore decide` write.
    tables:
      - name: decisions
        description: >-
          One row per site and question that a reviewer has decided on, with the latest decision.
          pyscore's commands always see them all, and other clients those up to the last build.
        columns:
          - {name: site, data_type: varchar, description: The question's site.}
          - {name: question_id, data_type: bigint, description: The question's id on its site.}
          - {name: decision, data_type: varchar, description: "`keep`, `close`, `delete` or `skip`."}
          - {name: decided_at, data_type: timestamp, description: "When it was made, in UTC."}
          - name: state
            data_type: varchar
            description: >-
              The question's last edit, answers, comments and negative score then. It returns to the
              queue when these change.
