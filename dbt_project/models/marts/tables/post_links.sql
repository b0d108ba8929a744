{{ last_supplied('post_links', ref('stg_post_links'), ref('stg_snapshots')) }}
