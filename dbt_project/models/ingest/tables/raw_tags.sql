with texts as (
    ({{ xml_attributes('tags', source('inbox', 'xml_lines')) }})
    union all by name
    select * from {{ source('inbox', 'cells') }}
)

{{ typed_rows('tags', 'texts') }}
