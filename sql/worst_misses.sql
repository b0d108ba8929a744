-- The current model's 10 worst held-out misses and 10 worst false alarms on each site.
-- It needs `pyscore train` and `pyscore evaluate`.
with worst as (
    select
        site,
        model,
        target,
        question_id,
        score,
        if(label, 'missed', 'false alarm') as mistake,
        abs(cast(label as integer) - score) as error
    from evaluation_predictions
    inner join model_evaluations using (run, site, model, target, protocol)
    inner join saved_models using (site, model, target)
    inner join evaluation_runs using (run, site, target, protocol)
    where is_current and seed = seeds[1] and label != is_flagged
    qualify row_number() over (partition by site, label order by error desc, question_id asc) <= 10
)

select
    site,
    model,
    target,
    mistake,
    question_id,
    round(score, 4) as score,
    title,
    tags
from worst
inner join question_text using (site, question_id)
order by site asc, mistake desc, error desc, question_id asc
