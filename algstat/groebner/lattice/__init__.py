"""Completion of integer lattices: Markov, Gröbner and Graver bases. A move is a row."""
