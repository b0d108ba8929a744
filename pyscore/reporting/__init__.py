"""A workspace's status, and the HTML report."""
