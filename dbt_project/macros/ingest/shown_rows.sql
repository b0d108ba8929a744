{#
    A row for each snapshot that shows it. A version is stored by the first load that has it, and
    `reused_rows` points later loads to their values and, apart from those, to their long text.
    Its ids are in lists, which DuckDB takes for few rows: so a join holds them in memory, and never
    the texts. A load is of one table; to say so for the versions would make them look few as well.
#}
{% macro shown_rows(table, versions) -%}
{%- set key, text = declared(table).key, long_text_of(table) -%}
{%- set loads = source('archive', 'loaded_tables') -%}
-- depends_on: {{ ref('raw_snapshots') }}
    select versions.* replace (loads.site as site), loads.snapshot_date
    from {{ versions }} as versions
    inner join {{ loads }} as loads on versions.load_id = loads.load_id
    where versions.text_in is null

    union all

    select
        versions.* replace (
            reused.site as site{% if text %}, texts.{{ text }} as {{ text }}{% endif %}
        ),
        reused.snapshot_date
    from (
        select loads.site, loads.snapshot_date, lists.values_in, lists.text_in, unnest(lists.ids) as id
        from {{ source('archive', 'reused_rows') }} as lists
        inner join {{ loads }} as loads on lists.load_id = loads.load_id
        where loads.table_name = '{{ table }}'
    ) as reused
    inner join {{ versions }} as versions
        on reused.values_in = versions.load_id and reused.id = versions.{{ key }}
    {%- if text %}
    inner join {{ versions }} as texts
        on reused.text_in = texts.load_id and reused.id = texts.{{ key }}
    {%- endif %}
{%- endmacro %}
