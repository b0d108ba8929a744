{% macro dump_tables() %}
    {{ return([
        'posts', 'users', 'votes', 'comments', 'badges', 'post_history', 'post_links', 'tags'
    ]) }}
{% endmacro %}

{# The column that holds most of a table's bytes. Each of its values is stored once. #}
{% macro long_text_of(table) %}
    {{ return({
        'posts': 'body', 'users': 'about_me', 'comments': 'text', 'post_history': 'text'
    }.get(table)) }}
{% endmacro %}

{# A table's `key`, its `required` columns and its `types`, as declared in the models' YAML. #}
{% macro declared(table) %}
    {% set types = {} %}
    {% set required = [] %}
    {% if execute %}
        {% set node = graph.nodes['model.pyscore.' ~ ('stg_' if table not in dump_tables() else '') ~ table] %}
        {% for column in node.columns.values() if column.data_type %}
            {% do types.update({column.name: column.data_type}) %}
        {% endfor %}
        {% do required.extend(node.config.meta.get('required', [])) %}
    {% endif %}
    {% set key = (types | list or ['id'])[0] %}
    {{ return({
        'name': table, 'key': key, 'required': [key] + required, 'types': types,
        'long_text': long_text_of(table)
    }) }}
{% endmacro %}

{# The declared columns that a staging model does not name: those that a user has added. #}
{% macro further_columns(table) -%}
    {%- set named = modules.re.findall('(\\w+),', model.raw_code) -%}
    {%- for column in declared(table).types if column not in named %}{{ column }}, {% endfor -%}
{%- endmacro %}
