"""Testing models on later questions, and keeping the figures."""
