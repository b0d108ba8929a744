{# Runs a method of `pyscore.warehouse.building.hooks.Hooks`, on the model's own connection. #}
{% macro call_pyscore(method, arguments, in_transaction=true) -%}
    {%- if pyscore.is_building() -%}
        {%- do adapter.add_query('call pyscore(?, ?)', in_transaction, [method, arguments]) -%}
    {%- endif -%}
{%- endmacro %}

{% macro is_building() %}
    {{ return(execute and flags.WHICH in ('build', 'run') and model.resource_type != 'unit_test') }}
{% endmacro %}

{% macro before_build() -%}
    {%- set long_texts = {} -%}
    {%- for table in pyscore.dump_tables() + ['rechecks'] -%}
        {%- set text = pyscore.long_text_of(table) -%}
        {%- do long_texts.update({table: (text, pyscore.text_hash(text))}) -%}
    {%- endfor -%}
    {{ pyscore.call_pyscore('before_build', {'long_texts': long_texts}, false) }}
    {#- dbt has listed the relations already, and an upgrade from format 1 changes these. -#}
    {%- set old = pyscore.is_building() and adapter.get_relation(target.database, 'raw', 'raw_snapshots') -%}
    {%- if old and old.is_table -%}
        {%- do adapter.cache_dropped(old) -%}
        {%- for table in long_texts -%}
            {%- do adapter.cache_added(old.replace_path(identifier='raw_' ~ table)) -%}
        {%- endfor -%}
    {%- endif -%}
{%- endmacro %}

{% macro before_model() -%}
    {%- if execute and model.config.meta.grows_by -%}
        {{ pyscore.call_pyscore('before_model', {
            'node': pyscore.described(model),
            'is_new': not is_incremental()
        }) }}
    {%- endif -%}
{%- endmacro %}

{% macro after_model() -%}
    {%- if execute -%}
        {{ pyscore.call_pyscore('after_model', {'node': pyscore.described(model)}) }}
    {%- endif -%}
{%- endmacro %}

{# Seeds, and the models of a project that uses pyscore as a package, have none of its hooks. #}
{% macro after_build(results) -%}
    {%- set nodes = [] -%}
    {%- for result in results if execute and result.status == 'success' -%}
        {%- set node = result.node -%}
        {%- if node.resource_type == 'seed'
            or (node.resource_type == 'model' and node.package_name != 'pyscore') -%}
            {%- do nodes.append(pyscore.described(node)) -%}
        {%- endif -%}
    {%- endfor -%}
    {{ pyscore.call_pyscore('after_build', {
        'nodes': nodes,
        'folder': invocation_args_dict.project_dir,
        'has_failed': 'error' in results | map(attribute='status')
    }, false) }}
{%- endmacro %}

{% macro described(node) %}
    {% set parents = [] %}
    {% for id in node.depends_on.nodes %}
        {% set parent = graph.nodes.get(id) or graph.sources[id] %}
        {% do parents.append({
            'name': pyscore.recorded_name(parent),
            'seed': parent.checksum.checksum if parent.resource_type == 'seed' else none
        }) %}
    {% endfor %}
    {{ return({
        'name': pyscore.recorded_name(node),
        'database': node.database,
        'schema': node.schema,
        'table': node.alias,
        'kind': node.config.materialized,
        'sql': node.compiled_code if node.resource_type == 'model' and node.language == 'sql' else none,
        'parents': parents,
        'tags': node.tags,
        'meta': node.config.meta,
    }) }}
{% endmacro %}

{# A source, or another package's node, may have the name of one of pyscore's models. #}
{% macro recorded_name(node) %}
    {% set own = 'model.pyscore.' ~ node.name %}
    {% set is_taken = node.resource_type == 'source' or own in graph.nodes %}
    {{ return(node.unique_id if is_taken and node.unique_id != own else node.name) }}
{% endmacro %}
