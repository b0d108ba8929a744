"""The Python API: one facade over the packages that do the jobs."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyscore.desk import PORT
from pyscore.lazy import LazyModule
from pyscore.review import QUEUE_LENGTH
from pyscore.warehouse import version
from pyscore.warehouse.folder import Folder, locate

if TYPE_CHECKING:
    from pandas import DataFrame

    from pyscore import audit as auditing
    from pyscore import running, upgrading
    from pyscore.api import fetching, rounds
    from pyscore.desk import deciding, serving
    from pyscore.evaluation import dataset, publishing, run_list, runs
    from pyscore.evaluation import entry as evaluating
    from pyscore.evaluation import experiment as experiments
    from pyscore.learning.catalog import Model
    from pyscore.learning.evaluation.summary import Evaluation
    from pyscore.learning.review_queue.study import Study
    from pyscore.loading import build as building
    from pyscore.loading import changes
    from pyscore.querying import ad_hoc
    from pyscore.querying import query as querying
    from pyscore.refinement import refine as refining
    from pyscore.registry import registry, saved_models
    from pyscore.reporting import state
    from pyscore.reporting.report import gathering
    from pyscore.reporting.status import Status
    from pyscore.review import queue as reviewing
    from pyscore.scoring import predictions as predicting
    from pyscore.scoring import scorer
    from pyscore.tasks.targets import Given as Target
    from pyscore.training import train as training
    from pyscore.warehouse.connection import Connection
else:
    ad_hoc = LazyModule("pyscore.querying.ad_hoc")
    auditing = LazyModule("pyscore.audit")
    building = LazyModule("pyscore.loading.build")
    changes = LazyModule("pyscore.loading.changes")
    dataset = LazyModule("pyscore.evaluation.dataset")
    deciding = LazyModule("pyscore.desk.deciding")
    evaluating = LazyModule("pyscore.evaluation.entry")
    experiments = LazyModule("pyscore.evaluation.experiment")
    fetching = LazyModule("pyscore.api.fetching")
    gathering = LazyModule("pyscore.reporting.report.gathering")
    predicting = LazyModule("pyscore.scoring.predictions")
    publishing = LazyModule("pyscore.evaluation.publishing")
    querying = LazyModule("pyscore.querying.query")
    refining = LazyModule("pyscore.refinement.refine")
    registry = LazyModule("pyscore.registry.registry")
    reviewing = LazyModule("pyscore.review.queue")
    rounds = LazyModule("pyscore.api.rounds")
    run_list = LazyModule("pyscore.evaluation.run_list")
    running = LazyModule("pyscore.running")
    runs = LazyModule("pyscore.evaluation.runs")
    saved_models = LazyModule("pyscore.registry.saved_models")
    scorer = LazyModule("pyscore.scoring.scorer")
    serving = LazyModule("pyscore.desk.serving")
    state = LazyModule("pyscore.reporting.state")
    training = LazyModule("pyscore.training.train")
    upgrading = LazyModule("pyscore.upgrading")

Day = str | datetime.date
Share = float | str  # as 0.05 or "5%"
Names = str | Sequence[str]


class Workspace:
    """A folder that holds dumps, the warehouse built from them, saved models and reports.

    It is at `path`, else at $PYSCORE_WORKSPACE, else at ./workspace. Progress goes to the logger
    `pyscore`, and so to standard error, unless `quiet` is set. Wherever a method takes `site` to
    choose among sites, leaving it out means all of them.

    >>> workspace = Workspace("workspace")
    """

    def __init__(self, path: str | Path | None = None, *, quiet: bool = False) -> None:
        self.path, self.quiet = locate(path), quiet
        self._unchecked = folder = Folder(self.path, quiet=quiet)
        self.dumps_path, self.models_path = folder.dumps, folder.models
        self.warehouse_path = folder.warehouse

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    def run(
        self,
        *paths: str | Path,
        site: str | None = None,
        date: Day | None = None,
        whole: bool | None = None,
        replace: bool = False,
        model: str | None = None,
        target: str | None = None,
    ) -> Status:
        """Add `paths`, build, train, predict, evaluate, write the report, and give a summary.

        The arguments are those of `add` and `train`. With too few positives to learn from, the
        tables and the report are still made.

        >>> print(workspace.run("beer.stackexchange.com.7z"))
        """
        found = changes.find(paths, site, date, whole)
        return running.run(self._folder, lambda: self._registry, found, replace, model, target)

    def demo(self) -> Status:
        """`run` on a generated site: here, or in `demo-workspace/` within if this one has dumps.

        >>> print(workspace.demo())
        """
        if self.has_dumps():
            return type(self)(self.path / "demo-workspace", quiet=self.quiet).demo()
        return self.run()

    def status(self) -> Status:
        """Snapshots, label counts and models; what is stale, and what to do next.

        >>> workspace.status().next_steps
        """
        return state.status(self._folder)

    def has_dumps(self) -> bool:
        """Whether it has or had any of the user's data. If not, a build is of the demo.

        >>> workspace.has_dumps()
        """
        return state.has_dumps(self._folder)

    def add(
        self,
        *paths: str | Path,
        site: str | None = None,
        date: Day | None = None,
        whole: bool | None = None,
        replace: bool = False,
    ) -> None:
        """Load the tables of archives, folders or files, and link them into the workspace.

        A path may be one snapshot, a site's folder of dated folders, or a folder of sites. `site`
        and `date` overrule their names. `whole` says whether a question that is absent from the
        files was deleted. `replace` lets them take the place of a loaded snapshot of their date.
        If anything is refused, the workspace stays as it was. Call `build` next.

        >>> workspace.add("Posts.xml", site="beer", date="2016-12-11")
        """
        request = building.Request(changes.find(paths, site, date, whole), replace)
        building.build(self._folder, building.ONLY_LOADING, request)

    def register(
        self,
        *paths: str | Path,
        site: str | None = None,
        date: Day | None = None,
        whole: bool | None = None,
    ) -> None:
        """Link files into the workspace as `add` does, and leave the loading to the next build.

        >>> workspace.register("dumps/beer", "dumps/ai")
        """
        changes.register(self._folder, changes.find(paths, site, date, whole))

    def build(self, *dbt_options: str) -> None:
        """Load what is new in `dumps/`, and bring the tables that depend on it up to date.

        >>> workspace.build("--select", "my_features+")
        """
        building.build(self._folder, dbt_options)

    def remove(self, site: str, date: Day | None = None) -> None:
        """Drop a snapshot, or with no `date` every snapshot of `site`, and build without it.

        >>> workspace.remove("beer", "2016-12-11")
        """
        changes.remove(self._folder, site, date)

    def pending(self) -> list[str]:
        """The snapshots that the next build would load, as `site/date`.

        >>> workspace.pending()
        """
        return sorted({each.snapshot.label for each in building.pending(self._folder).arrivals})

    def fetch(
        self,
        site: str,
        *,
        recheck: bool = False,
        limit: int | None = None,
        tag: str | None = None,
        host: str | None = None,
        base_url: str | None = None,
    ) -> DataFrame:
        """Add the site's newest questions, build, and give them scored, the riskiest first.

        Their comments, answers and askers come with them. A site with no dump and no model gets
        `stacked` and `triage`. With `recheck`, ask again for known questions instead, so that
        closures and deletions become labels. `limit` and `tag` narrow the questions. `host` is the
        site's address, and `base_url` the API's. If a call fails, the replies before it are loaded
        all the same.

        >>> workspace.fetch("travel", limit=100)[["title", "state", "previous_state"]]
        """
        return fetching.fetch(self._registry, site, recheck, limit, tag, host, base_url)

    def refresh(
        self,
        site: str,
        *,
        every: str | float = "10m",
        host: str | None = None,
        base_url: str | None = None,
    ) -> None:
        """One round: fetch the new questions, recheck others, build, train if due, and predict.

        `every` ("90s", "10m", "2h", or seconds) is how often you call it, so that it spends only
        its share of the day's API quota. What a failed round leaves undone, the next one does.

        >>> workspace.refresh("travel", every="30m")
        """
        rounds.refresh(self._registry, site, every, host, base_url)

    def connect(self, *, read_only: bool = True) -> Connection:
        """A DuckDB connection to the warehouse. Close it before anything writes there.

        >>> with workspace.connect() as connection:
        ...     connection.sql("from snapshots").show()
        """
        return self._folder.connect(read_only=read_only)

    def features(self, site: str | None = None) -> DataFrame:
        """`question_features`: labels, fitness for each target and every posting-time feature.

        >>> workspace.features("beer").query("is_fit_for_closed")
        """
        return querying.questions(self._folder, "question_features", site)

    def labels(self, site: str | None = None) -> DataFrame:
        """`question_labels`: what became of each question.

        >>> workspace.labels("beer")["deletion_reason"].value_counts()
        """
        return querying.questions(self._folder, "question_labels", site)

    def text(self, site: str | None = None) -> DataFrame:
        """`question_text`: title, body and tags as asked.

        >>> workspace.text("beer")["title"]
        """
        return querying.questions(self._folder, "question_text", site)

    def meta_features(self, site: str | None = None) -> DataFrame:
        """`meta_features`: those of the DelPredictor paper.

        >>> workspace.meta_features("beer").describe()
        """
        return querying.questions(self._folder, "meta_features", site)

    def quality_metrics(self, site: str | None = None) -> DataFrame:
        """`quality_metrics`: those of the review-queue paper.

        >>> workspace.quality_metrics("beer").describe()
        """
        return querying.questions(self._folder, "quality_metrics", site)

    def predictions(self, site: str | None = None) -> DataFrame:
        """`predictions`: a row for each question and saved model.

        >>> workspace.predictions("beer").nlargest(5, "probability")
        """
        return querying.predictions(self._folder, site)

    def analyses(self) -> dict[str, str]:
        """What each ready analysis shows, by its name.

        >>> workspace.analyses()["survivorship"]
        """
        return ad_hoc.descriptions()

    def query(
        self,
        sql: str | Path,
        *,
        dialect: str = "duckdb",
        site: str | None = None,
        params: Mapping[str, object] | None = None,
    ) -> DataFrame:
        """The result of `sql`: a query, a file of SQL, or the name of an analysis. Only reads.

        With `dialect="tsql"` it is a Data Explorer query. `params` fills its `##name##`
        parameters, or DuckDB's `$name`. With `site`, the tables hold that site's rows only.

        >>> workspace.query("from posts where score < $most", params={"most": 0})
        """
        return querying.Query(self._folder, sql, dialect, site, params).frame()

    def export(
        self,
        sql: str | Path,
        output: str | Path | None = None,
        format: str | None = None,
        *,
        dialect: str = "duckdb",
        site: str | None = None,
        params: Mapping[str, object] | None = None,
    ) -> None:
        """Like `query`, but streams the result to the file `output`, or else to standard output.

        `format` follows the file's suffix unless it is given. A file appears only when whole.

        >>> workspace.export("from question_features", "features.parquet")
        """
        querying.Query(self._folder, sql, dialect, site, params).export(output, format)

    def train(
        self,
        model: Model | None = None,
        target: Target = None,
        site: str | None = None,
        *,
        precision: Share | None = None,
        recall: Share | None = None,
        budget: Share | None = None,
        seed: int = 0,
        where: str | None = None,
        without: Names = (),
        allow_leak: bool = False,
    ) -> DataFrame:
        """Fit and save a model for each site, and give their rows of `saved_models`.

        `model` is a name, a scikit-learn classifier, or a pair of a name and a classifier. `target`
        is a name, a Series of labels by `question_id`, or a frame like a target model; without one,
        each site's labels decide. The threshold serves `precision`, `recall` or `budget`, else best
        F1. `where` is SQL that chooses the rows, and `without` names features to leave out. One
        that fails the audit is refused unless `allow_leak` is set. The same `seed` and rows give
        the same model.

        >>> workspace.train("stacked", "closed", budget="5%")
        """
        goal = training.Goal.of(precision, recall, budget)
        subset = training.Subset.of(where, without)
        return training.train(self._registry, model, target, site, goal, seed, subset, allow_leak)

    def predict(self, site: str | None = None, model: str | None = None) -> DataFrame:
        """Write `predictions` from `model`, or else every saved one, and give their counts.

        >>> workspace.predict(model="stacked")
        """
        training.start_thin_sites(self._registry, site)
        return predicting.predict(self._registry, site, model)

    def score(
        self, questions: scorer.Questions, *, site: str | None = None, model: str | None = None
    ) -> DataFrame:
        """A row for each question, in order: `probability`, `is_flagged`, `reasons`, `is_junk`,
        `advice` and the model.

        `questions` is a dict, an iterable of dicts, a data frame, or the path of a JSON Lines file.
        `site` serves those that name none. `model` names a saved model other than the current one.

        >>> workspace.score({"title": "help plz", "body": "<p>it fails</p>", "tags": ["python"]})
        """
        return self._scorer.frame(questions, site, model)

    def check(
        self, draft: str, *, site: str | None = None, tags: Names = (), model: str | None = None
    ) -> dict[str, Any]:
        """As `score`, for a Markdown draft whose first line is its title. See its `advice`.

        >>> workspace.check("help plz\\n\\nit fails")["advice"]
        """
        return self._scorer.check(draft, site, tags, model)

    def score_batches(
        self, questions: scorer.Questions, *, site: str | None = None, model: str | None = None
    ) -> Iterator[list[dict[str, Any]]]:
        """As `score`, in lists of dicts, for input of any length. It may be a binary stream.

        >>> next(workspace.score_batches("questions.jsonl"))
        """
        return self._scorer.batches(questions, site, model)

    def models(self) -> DataFrame:
        """The `saved_models` table, with `is_stale` and `has_stale_predictions`.

        >>> workspace.models().query("is_stale")
        """
        return self._registry.table()

    def importances(self, site: str | None = None) -> DataFrame:
        """What weighs most in one site's current model: `kind`, `name` and `weight`.

        >>> workspace.importances("beer").head(10)
        """
        return self._registry.current(site).importances()

    def forget(self, model: str, site: str | None = None, target: str | None = None) -> None:
        """Delete a saved `model`, for `target` or for all, and its predictions.

        >>> workspace.forget("correa-sureka")  # The newest one left becomes the current one.
        """
        saved_models.forget(self._folder, model, site, target)

    def trust(self, *definitions: Callable[..., object]) -> None:
        """Let saved models hold these classes or functions of your own.

        >>> workspace.trust(MyClassifier)
        """
        self._registry.trusted.update(f"{each.__module__}.{each.__name__}" for each in definitions)

    def evaluate(
        self,
        models: Model | Sequence[Model] | None = None,
        protocol: str = "rolling",
        target: Target = None,
        site: Names | None = None,
        *,
        name: str | None = None,
        where: str | None = None,
        without: Names = (),
        train_site: Names | None = None,
        allow_leak: bool = False,
        balance: bool = False,
        shuffle_labels: bool = False,
        max_rows: int | None = None,
        seed: int = 0,
        seeds: int = 1,
        per_day: int | None = None,
    ) -> Evaluation:
        """Test `models` on questions later than their training rows, and keep the run.

        They, `target`, `where`, `without` and `allow_leak` are given as for `train`, and the first
        is compared with the others. `protocol` is rolling, paper or replay, which shows `per_day`
        questions. A run with a `name` is never displaced. `train_site` trains on other sites, and
        `seeds` repeats each fit. `balance` samples negatives down to the paper's share, and
        `max_rows` limits a site's rows. `shuffle_labels` is a control, whose figures are not saved.

        >>> workspace.evaluate([LogisticRegression(), "stacked"], name="first").results
        """
        study = experiments.Study(protocol, balance, shuffle_labels, max_rows, seed, seeds, per_day)
        subset = experiments.Subset.of(where, without)
        asked = experiments.Experiment(study, target, site, subset, train_site, allow_leak, name)
        return evaluating.make(self._folder, asked, models)

    def evaluation(
        self,
        models: Names | None = None,
        protocol: str | None = None,
        target: str | None = None,
        site: Names | None = None,
        *,
        name: str | None = None,
        balance: bool = False,
    ) -> Evaluation:
        """The figures of the run `name`, or of the latest rolling one, with no fitting.

        >>> workspace.evaluation(["stacked", "delpredictor"]).comparisons
        """
        if protocol or balance:
            protocol = experiments.Study(protocol or "rolling", balance).name
        return evaluating.saved(self._folder, name, protocol, target, site, models)

    def runs(self) -> DataFrame:
        """The saved runs: a row for each site and target, with its leading model's ROC AUC.

        >>> workspace.runs().query("is_named")
        """
        return run_list.listing(self._folder)

    def record(self, run: str) -> list[dict[str, Any]]:
        """All that is needed to repeat a run, in JSON's types: its rows of `evaluation_runs`.

        >>> Path("first.json").write_text(json.dumps(workspace.record("first")))
        """
        return runs.record(self._folder, run)

    def repeat(
        self,
        run: str | Path | list[dict[str, Any]],
        *,
        name: str | None = None,
        models: Model | Sequence[Model] | None = None,
    ) -> Evaluation:
        """Make a run again, from its name, its record or a file of that, and say if it agrees.

        `models` gives those of your own classifiers that a record cannot hold.

        >>> Workspace("elsewhere").repeat("first.json")
        """
        return evaluating.repeat(self._registry, run, name, models)

    def compare(self, run: str, baseline: str) -> DataFrame:
        """`run` less `baseline`, with paired tests, on the questions that both tested.

        >>> workspace.compare("first", "no-asker").query("measure == 'roc_auc'")
        """
        return runs.compare(self._folder, run, baseline)

    def forget_run(self, run: str) -> None:
        """Delete a run, with its predictions and figures.

        >>> workspace.forget_run("first")
        """
        run_list.forget(self._folder, run)

    def export_results(self, run: str | Evaluation, output: str | Path) -> list[Path]:
        """Write a run's figures (PDF, SVG), tables (LaTeX, CSV), record and attribution.

        >>> workspace.export_results("first", "paper")
        """
        evaluation = self.evaluation(name=run) if isinstance(run, str) else run
        return publishing.export(self._folder, evaluation, output)

    def export_dataset(
        self,
        output: str | Path,
        target: Target = None,
        site: Names | None = None,
        *,
        protocol: str = "rolling",
        where: str | None = None,
        without: Names = (),
        train_site: Names | None = None,
        allow_leak: bool = False,
        balance: bool = False,
        max_rows: int | None = None,
        seed: int = 0,
    ) -> Path:
        """Write the questions and folds that `evaluate` would use, and a card, into a folder.

        >>> workspace.export_dataset("for-a-colleague", "closed", without="asker")
        """
        study = experiments.Study(protocol, balance, False, max_rows, seed)
        subset = experiments.Subset.of(where, without)
        asked = experiments.Experiment(study, target, site, subset, train_site, allow_leak)
        return dataset.export(self._folder, asked, output)

    def refine(
        self,
        queue: str | Path | Iterable[int] | DataFrame | None = None,
        *,
        site: Names | None = None,
        pool: bool = False,
        max_loss: Share | None = None,
        drop_best: Mapping[str, Share] | None = None,
        keep_worst: Mapping[str, Share] | None = None,
        seed: int = 0,
    ) -> list[Study]:
        """Take good questions out of a review queue, and store what is left as `refined_queue`.

        `queue` is a file of ids, the ids themselves, or a frame with `question_id` and perhaps
        `site`. Without one, a stand-in is made. Each site is studied alone, unless `pool` is set.
        The refinement is the best that loses at most `max_loss` (5%) of class D on training rows,
        or the one whose tails `drop_best` and `keep_worst` give.

        >>> workspace.refine("queue.csv", drop_best={"popularity": 0.25})
        """
        goal = refining.goal_of(max_loss, drop_best, keep_worst)
        return refining.refine(self._folder, queue, site, pool, goal, seed)

    def audit(self, column: str | None = None) -> auditing.Audit:
        """Follow every feature, as last built, down to the dumps' columns.

        `column` narrows it to one feature, one feature model, or any `model.column`. The result
        has `passed`, `leaks`, and the whole lineage as `lines` or `to_frame()`.

        >>> workspace.audit("account_age_days").to_frame()
        """
        return auditing.audit(self._folder, column)

    def queue(
        self,
        site: str | None = None,
        *,
        tags: Names = (),
        min_age: float | None = None,
        max_age: float | None = None,
        flagged: bool = False,
        model: str | None = None,
        limit: int | None = QUEUE_LENGTH,
    ) -> DataFrame:
        """Live, open questions by their risk now, with `probability`, `reasons` and `link`.

        A question needs any one of `tags`, and with `flagged` must reach the threshold. Ages are in
        days at its site's latest snapshot. `model` ranks by another saved model than `triage`.

        >>> workspace.queue(tags="visas", max_age=7, limit=10)
        """
        filters = reviewing.Filters(site, model, tags, min_age, max_age, flagged, limit)
        return reviewing.frame(self._folder, filters)

    def export_queue(
        self, output: str | Path | None = None, format: str | None = None, **options: Any
    ) -> None:
        """Stream `queue(**options)` as `export` does, or with neither argument as a listing.

        >>> workspace.export_queue("queue.csv", site="beer", limit=None)
        """
        reviewing.export(self._folder, reviewing.Filters(**options), output, format)

    def decide(self, site: str, question_id: int, decision: str) -> None:
        """Record `keep`, `close`, `delete` or `skip`. It leaves the queue until it changes.

        >>> workspace.decide("beer", 752, "keep")
        """
        deciding.decide(self._folder, site, int(question_id), decision)

    def serve(
        self,
        *,
        host: str = "127.0.0.1",
        port: int = PORT,
        fetch_every: str | float | None = None,
        site: Names = (),
    ) -> None:
        """Run the review desk until Ctrl-C. With `fetch_every`, it keeps `site` fresh from the API.

        >>> workspace.serve(fetch_every="10m")
        """
        serving.serve(
            self._registry, host, port, fetch_every, [site] if isinstance(site, str) else site
        )

    def report(self, site: str | None = None, output: str | Path | None = None) -> Path:
        """Write the report as one HTML file that works offline: `output`, or reports/index.html.

        >>> workspace.report("beer", "beer.html")
        """
        return gathering.write_report(self._registry, site, output)

    @property
    def _folder(self) -> Folder:
        """Every use goes through here, so that an older format is upgraded first."""
        if version.may_need_upgrade(self.path):
            upgrading.upgrade(self._unchecked)
        return self._unchecked

    @cached_property
    def _registry(self) -> registry.Registry:
        return registry.Registry(self._folder)

    @cached_property
    def _scorer(self) -> scorer.Scorer:
        return scorer.Scorer(self._registry)
