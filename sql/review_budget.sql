-- What reviewing the riskiest 1% to 50% of held-out questions catches. It needs `pyscore evaluate`.
-- As in `evaluation_results`, rates are means over folds, and tied questions share the last places.
with budgets as (
    select unnest([1, 5, 10, 20, 50]) as budget_percent
),

ranked as (
    select
        *,
        count(*) over (partition by run, site, target, protocol, model, seed, fold) as questions,
        count(*) over (partition by run, site, target, protocol, model, seed, fold, score) as tied,
        rank() over (
            partition by run, site, target, protocol, model, seed, fold order by score desc
        ) - 1 as above
    from evaluation_predictions
    where model not like '%flag-all'
),

shares as (
    select
        *,
        least(greatest((ceil(questions * budget_percent / 100) - above) / tied, 0), 1) as share
    from ranked
    cross join budgets
),

folds as (
    select
        run,
        site,
        target,
        protocol,
        model,
        budget_percent,
        seed,
        fold,
        sum(share) as fold_reviewed,
        sum(share * cast(label as integer)) as fold_caught,
        count(*) filter (where label) as positives,
        min(score) filter (where share > 0) as lowest_score
    from shares
    group by all
)

select
    site,
    target,
    protocol,
    model,
    budget_percent,
    cast(sum(fold_reviewed) / count(distinct seed) as bigint) as reviewed,
    cast(sum(fold_caught) / count(distinct seed) as bigint) as caught,
    round(avg(fold_caught / fold_reviewed), 4) as precision,
    round(avg(fold_caught / positives), 4) as recall,
    avg(lowest_score) as threshold,
    run
from folds
group by run, site, target, protocol, model, budget_percent
order by run, site, target, protocol, model, budget_percent
