"""Python runs this first in a program that a student started, where the kernel confines nothing."""

import json
import os
import runpy
import sys

_audit = runpy.run_path(os.path.join(os.path.dirname(os.path.dirname(__file__)), "audit.py"))
_rights = _audit["Rights"](*json.loads(os.environ[_audit["SETTINGS"]]))
sys.path += set(map(os.path.dirname, _rights.packages))  # on Windows, it is outside the environment
_audit["install"](_rights)
