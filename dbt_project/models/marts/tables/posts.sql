{{ last_supplied('posts', ref('stg_posts'), ref('stg_snapshots')) }}
