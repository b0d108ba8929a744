-- What reviewing the riskiest 1% to 50% of held-out questions catches. It needs `pyscore evaluate`.
-- Questions with equal scores are reviewed together or not at all.
with budgets as (
    select unnest([1, 5, 10, 20, 50]) as budget_percent
),

ranked as (
    select
        site,
        target,
        protocol,
        model,
        label,
        score,
        cume_dist() over (partition by site, target, protocol, model order by score desc) as place
    from evaluation_predictions
    where model not like '%flag-all'
)

select
    site,
    target,
    protocol,
    model,
    budget_percent,
    count(*) filter (where place <= budget_percent / 100) as reviewed,
    count(*) filter (where place <= budget_percent / 100 and label) as caught,
    round(caught / nullif(reviewed, 0), 4) as precision,
    round(caught / nullif(count(*) filter (where label), 0), 4) as recall,
    min(score) filter (where place <= budget_percent / 100) as threshold
from ranked
cross join budgets
group by site, target, protocol, model, budget_percent
order by site, target, protocol, model, budget_percent
