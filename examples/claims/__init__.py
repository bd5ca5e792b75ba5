"""The claims of each talk. A module lists in `SECTIONS` the functions that yield its rows."""
