{# pyscore's own models keep their schemas in any project, since the commands look for them there. #}
{% macro generate_schema_name(custom_schema_name, node) -%}
    {{ custom_schema_name or 'main' }}
{%- endmacro %}

{# Without the database's name, views work wherever and under whatever name the file is attached. #}
{% macro ref() %}
    {{ return(builtins.ref(*varargs, **kwargs).include(database=false)) }}
{% endmacro %}

{% macro source(source_name, table_name) %}
    {% set relation = builtins.source(source_name, table_name) %}
    {#- By its bare name, so that the loader can put only a file's new lines in its place. #}
    {% if relation.database == 'temp' %}{{ return(relation.include(database=false, schema=false)) }}{% endif %}
    {{ return(relation.include(database=relation.database != target.database)) }}
{% endmacro %}
