"""What actions cost: cost files, formulas, limits, and the policy that decides."""
