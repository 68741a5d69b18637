"""Training the verifier: labelled claims to examples, and those to an adapter."""
