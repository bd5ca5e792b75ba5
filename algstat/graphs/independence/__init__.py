"""What a graph separates: single questions, lists of statements, and treks."""
