{#
    A join to a view would first work out every question's rows. So a reader that wants only some
    names them in the variables `frame_site` and `frame_ids`.
#}
{% macro is_chosen(id='question_id') -%}
    (getvariable('frame_site') is null or (
        site = getvariable('frame_site')
        and {{ id }} in (select unnest(getvariable('frame_ids')::bigint[]))
    ))
{%- endmacro %}
