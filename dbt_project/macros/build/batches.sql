{#
    An incremental model with `grows_by` in its `meta` is built a batch at a time. Its pre-hook
    deletes the rows that no longer hold and sets the first batch, dbt builds that one, and the
    post-hook runs the same SQL for the others.

    These macros narrow a model to its batch. Without what they add, its SQL gives every row: that
    is how `dbt compile` shows it, and how `pyscore score` and `pyscore audit` read it.
#}

{% macro for_batch() -%}
    {%- if is_building() %}/* <batch> */ {{ caller() }} /* </batch> */{% endif -%}
{%- endmacro %}

{# For what only matters once the table has rows. #}
{% macro for_later_batch() -%}
    {%- if is_building() and is_incremental() %}/* <later> */ {{ caller() }} /* </later> */{% endif -%}
{%- endmacro %}

{% macro in_batch_sites(site='site') -%}
    {{ site }} in getvariable('sites')
{%- endmacro %}

{% macro in_batch_snapshots(date='snapshot_date', site='site') -%}
    {{ in_batch_sites(site) }} and {{ date }} >= getvariable('since')
{%- endmacro %}

{% macro in_batch_ids(id='question_id') -%}
    {{ in_batch_sites() }} and {{ id }} between getvariable('first_id') and getvariable('last_id')
{%- endmacro %}

{# A model with `has_parts` in its `meta` does a large site in several passes, by one of its ids. #}
{% macro and_in_part(id) -%}
    {% call for_batch() %}and (
        getvariable('parts') = 1 or hash({{ id }}) % getvariable('parts') = getvariable('part_number')
    ){% endcall %}
{%- endmacro %}

{% macro where_changed_sites() -%}
    {% call for_batch() %}where {{ in_batch_sites() }}{% endcall %}
{%- endmacro %}

{% macro where_new_snapshots(date='snapshot_date') -%}
    {% call for_batch() %}where {{ in_batch_snapshots(date) }}{% endcall %}
{%- endmacro %}

{# For a relation that has each question's first `snapshot_date`. #}
{% macro where_new_asks() -%}
    {% call for_batch() %}where {{ in_batch_ids() }} and snapshot_date >= getvariable('since'){% endcall %}
{%- endmacro %}

{% macro where_new_questions() -%}
    {% call for_batch() -%}
        where {{ in_batch_ids() }}
            and (getvariable('since') = '0001-01-01' or (site, question_id) in (from batch_questions))
    {%- endcall %}
{%- endmacro %}

{# Each id's row from the first snapshot that shows it. `rows` are of `table`, with `seen_on`. #}
{% macro first_shown(rows, table) -%}
    {%- set key = table.removesuffix('s') ~ '_id' -%}
    select * from {{ rows }}
    {{ where_new_snapshots('seen_on') }}
    {% call for_later_batch() -%}
        and not exists (
            from {{ rows }} as earlier
            where {{ in_batch_sites('earlier.site') }} and earlier.seen_on < getvariable('since')
                and earlier.{{ key }} >= getvariable('first_ids')['{{ table }}']
                and earlier.site = {{ rows }}.site and earlier.{{ key }} = {{ rows }}.{{ key }}
        )
    {%- endcall %}
    {{ first_of_each(key) }}
{%- endmacro %}

{# One snapshot has no id twice, so a batch of one snapshot a site needs no ranking. #}
{% macro first_of_each(key) -%}
    qualify {% call for_batch() %}getvariable('is_one_snapshot') or{% endcall %}
        row_number() over (partition by site, {{ key }} order by seen_on) = 1
{%- endmacro %}
