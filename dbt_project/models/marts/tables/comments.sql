{{ last_supplied('comments', ref('stg_comments'), ref('stg_snapshots')) }}
