"""`python -m rocarray`."""

import importlib
import os
import sys

if __name__ == "__main__":
    # Python puts the working folder first, where a project's own ast.py or difflib.py would pass for the library's.
    if sys.path[:1] == [os.getcwd()] and not sys.flags.safe_path:
        del sys.path[0]
    sys.exit(importlib.import_module("rocarray._cli").main())
