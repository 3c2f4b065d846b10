"""Run, score and compare single-object trackers."""

import lazy_loader

__version__ = "0.2.0"

# __init__.pyi lists the exports. They load on first use, so that the command imports only what it needs.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
