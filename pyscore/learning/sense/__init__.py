"""Common sense about a question's text, which needs no label of its site."""
