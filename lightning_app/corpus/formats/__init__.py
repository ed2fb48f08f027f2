"""A reader for each format. Each turns sheets of strings into a corpus."""
