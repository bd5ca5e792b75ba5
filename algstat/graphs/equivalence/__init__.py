"""When two graphs have the same model, and one graph for each model."""
