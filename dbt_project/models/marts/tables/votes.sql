{{ last_supplied('votes', ref('stg_votes'), ref('stg_snapshots')) }}
