"""Build knowledge bases, find the one that can check your claims, and check them."""
