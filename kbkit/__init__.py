"""Build knowledge bases, find the one that can check your claims, and check them."""

import lazy_loader

# Each name in __init__.pyi is imported when first used, to keep numba and torch out of start-up.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
