{{ last_supplied('tags', ref('stg_tags'), ref('stg_snapshots')) }}
