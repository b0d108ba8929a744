{{ config(materialized='view') }}

select
    saved.site,
    saved.model,
    saved.target,
    runs.run,
    runs.protocol,
    runs.is_outlook
from {{ source('pyscore', 'saved_models') }} as saved
inner join {{ source('pyscore', 'evaluation_runs') }} as runs using (site, target)
left join {{ source('pyscore', 'evaluation_datasets') }} as datasets
    using (run, site, target, protocol, is_outlook)
where contains(runs.setups::varchar, saved.setup)
qualify 1 = row_number() over (
    partition by saved.site, saved.model, saved.target
    order by runs.protocol = 'rolling' desc, datasets.questions desc, runs.evaluated_at desc
)
