#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"

recent_python() {
  for python in python3 python3.13 python3.12 python3.11; do
    if "$python" -c 'import sys, ensurepip; assert sys.version_info >= (3, 11)' 2> /dev/null; then
      echo "$python"
      return
    fi
  done
  return 1
}

if ! recent_python; then
  # The default image, Ubuntu 22.04, comes with Python 3.10. Later ones only lack venv.
  export DEBIAN_FRONTEND=noninteractive
  apt-get update
  apt-get install -y python3.11 python3.11-venv || apt-get install -y python3-venv
fi
if ! python=$(recent_python); then
  echo "Bareme needs Python 3.11 or later. Choose Ubuntu 22.04 or later as the base image." >&2
  exit 1
fi

"$python" -m venv venv
venv/bin/python -m pip install --disable-pip-version-check ./*.whl
