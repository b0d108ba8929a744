"""The command line. Every command is a thin call into `pyscore.Workspace`."""

import gc
import sys
from contextlib import suppress

import click

from pyscore.cli import (
    auditing,
    checking,
    evaluating,
    experiments,
    fetching,
    loading,
    querying,
    refining,
    reviewing,
    running,
    serving,
    training,
)
from pyscore.errors import PyscoreError
from pyscore.formatting.terminal import inert, unicode_stdout
from pyscore.warehouse.disk import explaining_full_disk

_MODULES = (
    running,
    loading,
    training,
    checking,
    evaluating,
    experiments,
    reviewing,
    serving,
    refining,
    querying,
    auditing,
    fetching,
)


@click.group(
    commands=[
        each
        for module in _MODULES
        for each in vars(module).values()
        if isinstance(each, click.Command)
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="pyscore-toolkit")
def cli() -> None:
    """Turn Stack Exchange dumps into a DuckDB warehouse, and predict which questions will be
    deleted or judged low quality. Start with `pyscore demo` or `pyscore run PATH`.
    """
    click.get_current_context().with_resource(unicode_stdout())


def main() -> None:
    gc.set_threshold(200_000, 50, 50)  # Libraries make millions of objects as they load.
    try:
        with explaining_full_disk():
            cli(prog_name="pyscore")
    except (PyscoreError, OSError) as error:
        # Python would try again at exit to write what did not fit, and print that failure too.
        with suppress(OSError):
            sys.stdout.close()
        sys.exit(inert(f"Error: {error}"))
    except RuntimeError as error:
        if "Query interrupted" not in str(error):  # Ctrl-C, as DuckDB passes it on
            raise
        sys.exit("Aborted!")
    finally:
        gc.freeze()  # Spares the last collection.
