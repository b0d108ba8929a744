with texts as (
    select
        *,
        null::varchar as fault
    from {{ source('inbox', 'cells') }}
)

{{ typed_rows('lookups', 'texts') }}
