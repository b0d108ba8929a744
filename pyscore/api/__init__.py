"""The Stack Exchange API: asking it for questions, and loading its replies."""

NEWEST = 300  # questions fetched, unless a limit is given
RECHECKED = 2_500
