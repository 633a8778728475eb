"""`python -m adapters MODULE` serves the backend that MODULE defines."""

import importlib
import sys
from typing import cast

from adapters.backend import Backend
from adapters.serve import serve

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    serve(lambda: cast(Backend, importlib.import_module(sys.argv[1]).Adapter()))
