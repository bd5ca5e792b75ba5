"""Scripts for Macaulay2 and Singular."""
