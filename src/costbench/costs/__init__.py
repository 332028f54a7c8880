"""What actions cost: cost files and formulas, the policy that decides, and a study's cost models."""
