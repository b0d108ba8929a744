with texts as (
    ({{ xml_attributes('comments', source('inbox', 'xml_lines')) }})
    union all by name
    select * from {{ source('inbox', 'cells') }}
)

{{ typed_rows('comments', 'texts') }}
