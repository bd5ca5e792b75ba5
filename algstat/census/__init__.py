"""One computation over a family of graphs, resumable and on any executor."""
