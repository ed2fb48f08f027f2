"""A word's senses: inducing them, tagging uses with them, and their change over time."""
