"""Simulate how constraint grammars are learned and change in a population.

`__init__.pyi` lists the public names. Each is imported when first used, so commands start quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
