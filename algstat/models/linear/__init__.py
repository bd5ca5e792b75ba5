"""Linear structural equations: which coefficients Σ gives, and how hiding distorts them."""
