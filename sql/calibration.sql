-- Held-out scores against what happened, in bands of 0.1. It needs `pyscore evaluate`.
-- In a calibrated model, the observed rate equals the mean score.
select
    site,
    target,
    protocol,
    model,
    least(floor(score * 10), 9) / 10 as band_from,
    count(*) // count(distinct seed) as questions,
    round(avg(score), 4) as mean_score,
    round(avg(cast(label as integer)), 4) as observed_rate,
    run
from evaluation_predictions
where model not like '%flag-all'
group by all
order by run, site, target, protocol, model, band_from
