"""What to give to pytest's `-c`, so that it looks for no file of settings."""

import os
import sys

EMPTY_FILE_IN_WASM = "/1/empty.ini"
"""There is no device there, and pytest refuses an ordinary file that is named `null`."""

NO_SETTINGS = EMPTY_FILE_IN_WASM if sys.platform == "wasi" else os.devnull
