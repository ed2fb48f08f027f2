"""wickit: word meaning in context."""
