"""One reader for the graph files of each other program."""
