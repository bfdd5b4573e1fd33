"""The channels of bones, and turning a bone on top of its animation."""
