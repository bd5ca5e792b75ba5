"""The classes of mixed graphs that marginalizing and conditioning do not leave."""
