"""`python -m benchmarks.calls WORKSPACE FILES METHOD...`, as a user's script would do it."""

import sys

from pyscore import Workspace

if __name__ == "__main__":
    path, files, *methods = sys.argv[1:]
    workspace = Workspace(path)
    workspace.register(files)
    for method in methods:
        getattr(workspace, method)()
