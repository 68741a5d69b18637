"""Claims to evidence, and evidence to verdicts."""
