"""Tests of single constraints, `check` to run them all, and exact tests of toric models."""
