{{ last_supplied('post_history', ref('stg_post_history'), ref('stg_snapshots')) }}
