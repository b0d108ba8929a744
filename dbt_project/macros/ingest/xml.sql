{#
    The decoded attributes of `lines`, as text. One line is one row, and no value holds a bare
    quote. So splitting a line on quotes gives the attributes' names at the odd positions and their
    values at the even ones. A line that is not laid out so gets a `fault`, and its file is then
    read again through lxml.
#}
{% macro xml_attributes(table, lines) -%}
{%- set declaration = declared(table) -%}
{%- set others = xml_columns(table)[1:] -%}
{%- set escaped = [] -%}
{%- for column in others if declaration.types[column].startswith('varchar') -%}
    {%- do escaped.append(column) -%}
{%- endfor -%}
    with split as (
        select line, line_hash, position, string_split(line, '"') as pieces from {{ lines }}
    ),

    found as (
        select
            {% for column in others -%}
            {% set name = column.split('_') | map('capitalize') | join | replace('Guid', 'GUID') -%}
            list_position(pieces, ' {{ name }}=') as at_{{ column }},
            {% endfor -%}
            *
        from split
    ),

    attributes as (
        select
            pieces[2] as {{ declaration.key }},
            {% for column in others -%}
            pieces[at_{{ column }} + 1] as {{ 'escaped_' if column in escaped }}{{ column }},
            {% endfor -%}
            line_hash,
            position,
            case
                -- A value that spells an attribute's name is found at an even position.
                when ({% for column in others %}coalesce(at_{{ column }}, 1) & {% endfor %}1) = 0
                    then true
                when
                    len(pieces) = 3 + 2 * (
                        {%- for column in others %}(at_{{ column }} is not null)::int + {% endfor -%}
                    0)
                    and pieces[1] in ('  <row Id=', '<row Id=')
                    and pieces[-1] in (' />', '/>')
                    then false
                -- What is left has attributes that pyscore does not know, or is broken.
                else not regexp_full_match(line, '\s*<row Id="[^"<]*"( \w+="[^"<]*")* ?/>\s*')
                    or list_unique(pieces[1:-1:2] || [' Id=']) != len(pieces) // 2 + 2
            end as is_broken
        from found
    ),

    partly_decoded as (
        select
            {% for column in escaped -%}
            xml_common_references(escaped_{{ column }}) as partly_{{ column }},
            {% endfor -%}
            *
        from attributes
    ),

    decoded as (
        select
            {% for column in escaped -%}
            xml_decoded(escaped_{{ column }}, partly_{{ column }}) as {{ column }},
            {% endfor -%}
            *
        from partly_decoded
    )

    select
        {{ ([declaration.key] + others) | join(', ') }},
        line_hash,
        position,
        case
            when is_broken then 'it is not a whole row'
            {% for column in escaped -%}
            when {{ column }} is null and escaped_{{ column }} is not null
                then '{{ column }} has a stray & or <'
            {% endfor -%}
        end as fault
    from decoded
{%- endmacro %}

{% macro xml_columns(table) %}
    {% set only_in_exports = (
        'body_markdown', 'is_answered', 'closed_reason', 'locked_date', 'migrated_to', 'migrated_from'
    ) %}
    {{ return(declared(table).types | reject('in', only_in_exports) | list) }}
{% endmacro %}

{#
    Decodes an attribute's value as an XML parser does; NULL if a parser would refuse it. The
    references that XML forbids but some dumps hold, such as &#x0E;, are dropped.
#}
{% macro define_xml_decoding() %}
    create or replace temp macro hash_of(text) as {{ text_hash('text') }};

    create or replace temp macro xml_code(reference) as
        try_cast(replace(trim(reference, '&#;'), 'x', '0x') as integer);

    create or replace temp macro xml_character(code) as
        case
            when code in (9, 10, 13) or code between 32 and 55295 or code between 57344 and 65533
                or code between 65536 and 1114111 then chr(code)
            else ''
        end;

    create or replace temp macro xml_piece(piece) as
        case
            when not starts_with(piece, '&') then piece
            when piece = '&amp;' then '&'
            when piece = '&lt;' then '<'
            when piece = '&gt;' then '>'
            when piece = '&quot;' then '"'
            when piece = '&apos;' then ''''
            when piece = '&' then null
            -- Two surrogates make one character.
            when contains(piece, ';&') then chr(
                65536 + (xml_code(piece[:8]) - 55296) * 1024 + xml_code(piece[9:]) - 56320
            )
            else xml_character(xml_code(piece))
        end;

    create or replace temp macro xml_any_text(raw) as
        list_reduce(
            list_transform(
                regexp_extract_all(
                    replace(raw, chr(9), ' '),
                    '[^&]+|&#x(?i:d[89ab][0-9a-f]{2});&#x(?i:d[c-f][0-9a-f]{2});'
                    || '|&(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);|&'
                ),
                lambda piece: xml_piece(piece)
            ),
            lambda done, piece: done || piece
        );

    -- Nearly all values hold only these few references, and `replace` is much the quickest way.
    create or replace temp macro xml_common_references(raw) as
        case when contains(raw, '&') then
            replace(replace(replace(replace(replace(
                raw, '&lt;', '<'), '&gt;', '>'), '&quot;', '"'), '&#xA;', chr(10)), '&#xD;', chr(13)
            )
        else raw end;

    create or replace temp macro xml_decoded(raw, partly) as
        case
            when contains(raw, '<') then null
            when not (contains(partly, '&') or contains(raw, chr(9))) then partly
            when contains(replace(partly, '&amp;', ''), '&') or contains(raw, chr(9))
                then xml_any_text(raw)
            else replace(partly, '&amp;', '&')
        end;
{% endmacro %}
