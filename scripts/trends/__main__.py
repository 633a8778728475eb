"""`python -m trends HISTORY` prints the page."""

import sys
from pathlib import Path

from trends.history import read_history
from trends.page import render_page

if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.stdout.buffer.write(render_page(read_history(Path(sys.argv[1]))).encode())
