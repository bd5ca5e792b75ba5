"""Maximum likelihood: one estimate for each family of models, and `fit` to choose among them."""
