with texts as (
    ({{ xml_attributes('post_history', source('inbox', 'xml_lines')) }})
    union all by name
    select * from {{ source('inbox', 'cells') }}
)

{{ typed_rows('post_history', 'texts') }}
