"""The Decker model of Zou et al. (2023), and its bundled weights.

It takes vectors and the outline of each claim's graph. Retrieval and encoding are the caller's.
"""
