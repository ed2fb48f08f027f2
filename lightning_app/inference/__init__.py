"""The model folder: saving it, loading it, and judging pairs with it."""
