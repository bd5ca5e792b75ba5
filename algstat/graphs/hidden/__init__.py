"""Hidden variables: mDAGs, their heads and tails, fixing, and the nested Markov property."""
