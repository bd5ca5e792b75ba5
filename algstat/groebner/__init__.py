"""Arrays in, arrays out: Gröbner bases and linear algebra modulo a prime, and lattices."""
