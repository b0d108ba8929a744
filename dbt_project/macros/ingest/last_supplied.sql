{#
    Whether a row has a say in a column's last state, given that its file `has_column`. A NULL has
    a say too (a reopened question loses its closed_date), but not in place of a post's text, nor
    where a deleted post was stripped.
#}
{% macro supplies(table, column, has_column) -%}
    {{ has_column }}
    {%- if table == 'posts' and column in ('title', 'body', 'body_markdown') %}
        and {{ column }} is not null and (deletion_date is null or {{ column }} != '')
    {%- elif table == 'posts' and column not in ('deletion_date', 'closed_date') %}
        and (deletion_date is null or {{ column }} is not null)
    {%- endif %}
{%- endmacro %}

{#
    Every row ever seen, each column from the last snapshot that supplied it. A site with one
    snapshot needs no merging. Long texts would not fit in an aggregate, so they are joined back.
#}
{% macro last_supplied(table, staged, snapshots) -%}
{% set declaration = declared(table) %}
{% set key = declaration.key %}
{% set columns = declaration.types | reject('eq', key) | list %}
{% set long_text = declaration.long_text %}
with supplying as (
    select
        site,
        snapshot_date,
        {% for column in columns -%}
            list_contains("columns", '{{ table }}.{{ column }}') as has_{{ column }},
        {% endfor -%}
        count(*) over (partition by site) > 1 as has_others
    from {{ snapshots }}
    where list_contains(tables, '{{ table }}')
),

merged as (
    select
        site,
        {{ key }},
        {% for column in columns -%}
            {% set supplied = supplies(table, column, 'has_' ~ column) -%}
            {% if column == long_text -%}
                max(snapshot_date) filter (where {{ supplied }}) as text_seen_on,
            {% else -%}
                arg_max_null({{ column }}, snapshot_date) filter (where {{ supplied }}) as {{ column }},
            {% endif -%}
        {% endfor -%}
        min(snapshot_date) as first_seen_on,
        max(snapshot_date) as last_seen_on
    from {{ staged }}
    inner join supplying using (site, snapshot_date)
    where has_others
    group by site, {{ key }}
)

select
    site,
    {{ key }},
    {% for column in columns -%}
        {{ column }},
    {% endfor -%}
    snapshot_date as first_seen_on,
    snapshot_date as last_seen_on
from {{ staged }}
where site in (select site from supplying where not has_others)

union all

select
    merged.site,
    merged.{{ key }},
    {% for column in columns -%}
        {{ 'texts' if column == long_text else 'merged' }}.{{ column }},
    {% endfor -%}
    merged.first_seen_on,
    merged.last_seen_on
from merged
{% if long_text -%}
inner join {{ staged }} as texts
    on
        merged.site = texts.site
        and merged.{{ key }} = texts.{{ key }}
        and coalesce(merged.text_seen_on, merged.last_seen_on) = texts.snapshot_date
{% endif -%}
{%- endmacro %}
