"""Unrestricted hidden variables: kernels, Möbius parameters, effects and response functions."""
