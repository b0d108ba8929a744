"""Taking good questions out of a review queue."""
