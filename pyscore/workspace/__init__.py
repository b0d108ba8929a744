"""The Python API. Each module holds the methods of one job, and imports its libraries on use."""

from pyscore.workspace.auditing import Auditing
from pyscore.evaluation.evaluate import Evaluating
from pyscore.workspace.fetching import Fetching
from pyscore.workspace.loading import Loading
from pyscore.workspace.querying import Querying
from pyscore.workspace.refining import Refining
from pyscore.workspace.reviewing import Reviewing
from pyscore.workspace.running import Running
from pyscore.workspace.scoring import Scoring
from pyscore.workspace.training import Training


class Workspace(
    Running,
    Fetching,
    Reviewing,
    Querying,
    Scoring,
    Evaluating,
    Training,
    Refining,
    Auditing,
    Loading,
):
    """A folder that holds dumps, the warehouse built from them, saved models and reports."""
