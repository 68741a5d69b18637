"""One batched runner for every transformer, and its cache."""

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
