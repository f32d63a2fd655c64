"""Term weighting schemes for text classification.

The public names are listed in `__init__.pyi`. They load on first use, so that importing the
package costs neither scikit-learn nor numba.
"""

import lazy_loader

__version__ = "0.3.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
