with texts as (
    ({{ xml_attributes('post_links', source('inbox', 'xml_lines')) }})
    union all by name
    select * from {{ source('inbox', 'cells') }}
)

{{ typed_rows('post_links', 'texts') }}
