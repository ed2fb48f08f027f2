"""From a target span to pieces, a window and a vector; and the cache of vectors."""
