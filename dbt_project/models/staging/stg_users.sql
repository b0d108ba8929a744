with shown as (
    {{ shown_rows('users', ref('raw_users')) }}
)

select
    site,
    user_id,
    reputation,
    creation_date,
    display_name,
    last_access_date,
    website_url,
    location,
    about_me,
    views,
    up_votes,
    down_votes,
    account_id,
    email_hash,
    age,
    profile_image_url,
    {{ further_columns('users') }}snapshot_date
from shown
