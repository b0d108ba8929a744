"""Lending a model to each site that has too few labels for one of its own."""

from collections.abc import Collection
from dataclasses import replace

from pyscore.registry import saved_models
from pyscore.registry.registry import Registry
from pyscore.tasks import DEFAULT_TASK
from pyscore.tasks.embeddings import complete
from pyscore.warehouse.connection import Connection
from pyscore.warehouse.sites import chosen_sites


def lend(
    registry: Registry, reader: Connection, writer: Connection, thin: Collection[str] = ()
) -> None:
    """Give each such site, and those in `thin`, the current model of the most similar site.

    That is the site whose dumps supply most nearly the same features, and among equals the one
    with the most positives.
    """
    current = {saved.site: saved for saved in saved_models.read(writer) if saved.is_current}
    lenders = {saved.file: saved for saved in current.values() if not saved.is_lent}

    def needs_model(site: str) -> bool:
        if site in current:
            return current[site].file not in lenders
        return site in thin or DEFAULT_TASK.is_thin(reader, site)

    for site in filter(needs_model, chosen_sites(reader) if lenders else []):
        every = "select question_id from question_labels where site = ? order by question_id"
        ids = reader.execute(every, [site]).fetchnumpy()["question_id"]
        sample = next(DEFAULT_TASK.batches(reader, site, ids), None)
        if sample is None:
            continue
        lender = min(
            lenders.values(),
            key=lambda saved: (registry.load(saved).distance(sample), -saved.positives),
        )
        model = registry.load(lender)
        model.check_features(sample, lender.site)
        shift = model.shift_for(complete(registry.folder, sample, lender.model))
        version = f"{lender.model_version}{shift:+.3f}"
        lent = replace(lender, site=site, odds_shift=shift, model_version=version)
        saved_models.record(writer, lent)
        registry.folder.say(f"{site} borrows the {lender.target} model of {lender.site}.")
