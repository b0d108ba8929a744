{{ last_supplied('badges', ref('stg_badges'), ref('stg_snapshots')) }}
