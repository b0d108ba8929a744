with texts as (
    ({{ xml_attributes('votes', source('inbox', 'xml_lines')) }})
    union all by name
    select * from {{ source('inbox', 'cells') }}
)

{{ typed_rows('votes', 'texts') }}
