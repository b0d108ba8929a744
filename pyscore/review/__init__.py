"""The review queue: live, open questions by predicted risk."""

QUEUE_LENGTH = 50
