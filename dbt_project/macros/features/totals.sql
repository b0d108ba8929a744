{#
    Site-wide totals are kept once, not once for each snapshot. So that a new snapshot changes no
    total that an earlier question has read, what it is the first to show counts no earlier than
    `counts_from`, the moment of the snapshot before it.

    That would leave the first whole dump with next to no totals if a small export came before it.
    So the totals start again there, as a second `series`. A row for each snapshot and series.
#}
{% macro counted_snapshots(coverage) -%}
    select site, snapshot_date, series, previous_moment as counts_from
    from {{ coverage }}
    where not is_first_whole
    {% call for_batch() %}and {{ in_batch_sites() }}{% endcall %}
    union all
    select earlier.site, earlier.snapshot_date, 2 as series, null as counts_from
    from {{ coverage }} as earlier
    inner join {{ coverage }} as whole
        on earlier.site = whole.site and earlier.snapshot_date <= whole.snapshot_date
    where whole.is_first_whole
    {% call for_batch() %}and {{ in_batch_sites('whole.site') }}{% endcall %}
{%- endmacro %}
