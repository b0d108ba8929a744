"""The review desk: pages and JSON routes over a copy of the queue that a build cannot lock."""

PORT = 8765
TOKEN_VARIABLE = "PYSCORE_TOKEN"
