"""The families of models: each knows its parametrization, equations and denominators."""
