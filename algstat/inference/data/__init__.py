"""From what the user has to a sample for a model: coded cases, or a covariance matrix."""
