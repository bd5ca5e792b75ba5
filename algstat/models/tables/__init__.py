"""The geometry of probability tables: charts, moments, potentials, and maps between tables."""
