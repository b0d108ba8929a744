{# `texts` typed as declared. `fault` says what is wrong with a row, if anything is. #}
{% macro typed_rows(table, texts) -%}
{%- set declaration = declared(table) -%}
{%- set kinds = {'bigint': 'a whole number', 'timestamp': 'a date', 'boolean': 'true or false'} -%}
{%- set never_null = ['post_type_id', 'creation_date'] if table == 'posts' else [] -%}
select
    getvariable('load_id')::integer as load_id,
    getvariable('site')::varchar as site,
    {% for column in declaration.types -%}
    typed_{{ column }} as {{ column }},
    {% endfor -%}
    {{ text_hash(declaration.long_text) }} as text_hash,
    null::integer as text_in,
    {#- An empty body has a meaning when rows are merged, so its line is always read. #}
    {{ "if(body = '', null, line_hash)" if table == 'posts' else 'line_hash' }} as line_hash,
    getvariable('part')::integer as part,
    position,
    coalesce(place || ': ', '') || case
        when fault is not null then fault
        {% for column, type in declaration.types.items() -%}
        {% if type in kinds -%}
        when typed_{{ column }} is null and not is_blank({{ column }})
            then '{{ column }} is "' || {{ column }}[:40] || '", not {{ kinds[type] }}'
        {% endif -%}
        {% if column == declaration.key or column in never_null -%}
        when typed_{{ column }} is null then '{{ column }} is missing'
        {% endif -%}
        {% endfor -%}
    end as fault
from (
    select
        {% for column, type in declaration.types.items() -%}
        {{ typed(column, type) }} as typed_{{ column }},
        {% endfor -%}
        *
    from {{ texts }}
)
{%- endmacro %}

{% macro typed(text, type) -%}
    {%- if type == 'varchar' -%}
        {{ text }}
    {%- elif type == 'varchar[]' -%}
        case when {{ text }} not in ('', 'NA', 'NULL') then
            regexp_extract_all({{ text }}, '[^<>|,;\s\[\]''"]+')
        end
    {%- elif type == 'bigint' -%}
        as_integer({{ text }})
    {%- elif type == 'timestamp' -%}
        as_time({{ text }})
    {%- else -%}
        try_cast(tidied({{ text }}) as {{ type }})
    {%- endif -%}
{%- endmacro %}

{#
    `hash` reads 8 bytes at a time, and can miss changes that all fall on the last of them. So it
    reads the text a second time, shifted.
#}
{% macro text_hash(text) -%}
    {%- set text = text or 'null::varchar' -%}
    case when {{ text }} is not null then hash({{ text }}, '....' || {{ text }}) end
{%- endmacro %}

{# What dumps hold. NULL for text that is not blank means that it is not understood. #}
{% macro define_quick_typing() %}
    create or replace temp macro is_blank(text) as text in ('', 'NA');

    create or replace temp macro tidied(text) as text;

    -- A cast would round 1.5 and read 0x10.
    create or replace temp macro as_integer(text) as
        case when try_cast(text as bigint)::varchar = text then try_cast(text as bigint) end;

    -- A cast would drop an offset from UTC.
    create or replace temp macro as_time(text) as
        case when text like '20__-__-__%' and (
            strlen(text) in (23, 19, 10) or not (contains(text[11:], '+') or contains(text[11:], '-'))
        ) then try_cast(text as timestamp) end;
{% endmacro %}

{# Also what spreadsheets and data frames write. A file gets it once the quick typing has failed. #}
{% macro define_careful_typing() %}
    create or replace temp macro trimmed(text) as trim(text, ' ' || chr(9) || chr(160));

    create or replace temp macro is_blank(text) as
        lower(trimmed(text)) in ('', 'na', 'n/a', '#n/a', 'null', 'nan', 'nat', 'none', '<na>', '\n');

    create or replace temp macro tidied(text) as regexp_replace(trimmed(text), '\.0$', '');

    -- 1234, 1234.0 and 1,234, with any mark between thousands. No column holds fractions, so
    -- 1.000 alone could be either, and is not understood.
    create or replace temp macro any_integer(text) as
        case
            when regexp_full_match(text, '[+-]?\d{1,3}[.,]000') and not contains(text, ',')
                then null
            when regexp_full_match(text, '[+-]?[1-9]\d{0,2}([,.''’ \x{A0}\x{202F}]\d{3})+([.,]00?)?')
                then try_cast(regexp_replace(text, '[.,]00?$|[^\d-]', '', 'g') as bigint)
            when regexp_full_match(text, '[+-]?\d+([.,]0*)?')
                then try_cast(regexp_replace(text, '[.,]0*$', '') as bigint)
            -- R writes 1e+05. A larger exponent than 9 is a spreadsheet's rounding.
            when regexp_full_match(text, '-?\d(\.\d+)?[eE]\+?0?\d')
                and try_cast(text as decimal(18, 6)) % 1 = 0 then text::decimal(18, 6)::bigint
        end;

    create or replace temp macro clock_formats(days) as flatten(list_transform(days, lambda day: [
        day, day || ' %H:%M', day || ' %H:%M:%S', day || ' %H:%M:%S.%f',
        day || ' %I:%M %p', day || ' %I:%M:%S %p'
    ]));

    create or replace temp macro any_time(text, date_order) as
        nullif(greatest(timestamp '1990-01-01', case
            -- Epoch seconds, as in the API, or milliseconds.
            when regexp_full_match(text, '\d{10}(\.0+)?') then make_timestamp(text[:10]::bigint * 1000000)
            when regexp_full_match(text, '\d{13}') then make_timestamp(text::bigint * 1000)
            when regexp_matches(text, '^\d{4}[-/]\d\d?[-/]\d\d?([T ]\d\d?:\d\d|$)')
                then try_cast(
                    regexp_replace(text, '([T ]\d\d:\d\d)(Z|[+-]\d\d:?\d\d)$', '\1:00\2') as timestamptz
                ) at time zone 'UTC'
            when regexp_matches(text, '^\d\d?[-/.]\d\d?[-/.]') then case date_order
                when 'day first' then try_strptime(
                    regexp_replace(text, '^(\d+).(\d+).', '\1/\2/'), clock_formats(['%d/%m/%y', '%d/%m/%Y'])
                )
                when 'month first' then try_strptime(
                    regexp_replace(text, '^(\d+).(\d+).', '\1/\2/'), clock_formats(['%m/%d/%y', '%m/%d/%Y'])
                )
            end
            else try_strptime(text, clock_formats([
                '%d %b %Y', '%d-%b-%y', '%d-%b-%Y', '%d %B %Y', '%b %d, %Y', '%B %d, %Y'
            ]))
        end), timestamp '1990-01-01');

    create or replace temp macro as_integer(text) as any_integer(trimmed(text));

    create or replace temp macro as_time(text) as any_time(trimmed(text), getvariable('date_order'));
{% endmacro %}
