"""Enrichment, adapters, heads and losses."""
