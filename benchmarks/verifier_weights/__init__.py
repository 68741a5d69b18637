"""The training rows of the bundled verifier, and the command that makes its weights."""
