"""The feed to the Decker model, its training, and its verdicts."""
