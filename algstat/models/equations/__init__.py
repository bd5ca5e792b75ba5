"""The kinds of equation that a model lists among its constraints."""
