"""The recipe that trains the shipped model. docs/training.md describes it."""
