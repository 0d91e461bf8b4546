"""New arrays, from a shape, a rule or existing data."""
