"""A matrix in the formats of other tools: one module for each target."""
