{#
    A join to a view would first work out every question's rows. So a reader that wants only some
    names them in the variables `frame_site` and `frame_ids`.
#}
{% macro is_chosen(id='question_id') -%}
    (getvariable('frame_site') is null or (
        site = getvariable('frame_site')
        -- The range lets a scan skip most of a table.
        and {{ id }} >= list_min(getvariable('frame_ids')::bigint[])
        and {{ id }} <= list_max(getvariable('frame_ids')::bigint[])
        and {{ id }} in (select unnest(getvariable('frame_ids')::bigint[]))
    ))
{%- endmacro %}
