"""α, ρ and cuts, as functions on arrays."""
