"""Finding documents that repeat one another."""
