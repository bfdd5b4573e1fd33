"""The recipe that trains the shipped model. docs/model.md describes it."""
