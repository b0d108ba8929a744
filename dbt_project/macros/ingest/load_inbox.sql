{# Hands the loader what is declared here. It runs each raw model's SQL on one file at a time. #}
{% macro load_inbox() -%}
    {%- set tables = [] -%}
    {%- for name in dump_tables() + ['rechecks', 'lookups'] if execute -%}
        {%- set table = dict(declared(name), xml_columns=xml_columns(name), supplies={}) -%}
        {%- for column in table.types -%}
            {%- do table.supplies.update({column: supplies(name, column, 'true')}) -%}
        {%- endfor -%}
        {%- do tables.append(table) -%}
    {%- endfor -%}
    {{ call_pyscore('load', {
        'tables': tables,
        'layouts': layouts(),
        'definitions': {
            'xml': define_xml_decoding(),
            'quick': define_quick_typing(),
            'careful': define_careful_typing()
        },
        'is_refresh': flags.FULL_REFRESH
    }) }}
{%- endmacro %}

{# When dbt itself runs a raw model, no file is open: that creates the table, or adds a column. #}
{% macro open_no_file(table) -%}
    {{ define_xml_decoding() }}
    {{ define_quick_typing() }}
    create or replace temp view xml_lines as
    select '' as line, 0::ubigint as line_hash, 0::bigint as position where false;
    create or replace temp view cells as
    select
        {% for column in declared(table).types %}'' as {{ column }}, {% endfor %}
        '' as place, 0::ubigint as line_hash, 0::bigint as position
    where false;
{%- endmacro %}
