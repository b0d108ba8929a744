with texts as (
    ({{ xml_attributes('badges', source('inbox', 'xml_lines')) }})
    union all by name
    select * from {{ source('inbox', 'cells') }}
)

{{ typed_rows('badges', 'texts') }}
