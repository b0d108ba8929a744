{{ last_supplied('users', ref('stg_users'), ref('stg_snapshots')) }}
