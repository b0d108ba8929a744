"""What models learn: rows, their labels and the features that they may see, from dbt models."""

from pyscore.tasks.asking import Asking
from pyscore.tasks.outlook import Outlook
from pyscore.tasks.task import Task
from pyscore.tasks.triage import Triage

DEFAULT_TASK = Asking()
TASKS: dict[str, Task] = {"asking": DEFAULT_TASK, "triage": Triage(), "outlook": Outlook()}


def task_of(model: str) -> Task:
    """The task that lists this model. Any other model, such as a user's own, has the default."""
    return next((task for task in TASKS.values() if model in task.models), DEFAULT_TASK)
