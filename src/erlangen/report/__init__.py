"""Reports: single HTML pages that work offline and lead with the answer in plain words."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
