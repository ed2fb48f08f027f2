"""Uses, pairs and judgments as plain tables: readers, writers and checks."""
