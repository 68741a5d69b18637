"""One batched runner for every transformer, and its cache."""
