#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"

# The Python of the students' CI. The default image has 3.10, and its 3.11 is a release candidate.
version=3.12

# Whether Python $1 is a final release, can make an environment, and is at least $2.
is_final() {
  "$1" -c "import sys, ensurepip
assert sys.version_info.releaselevel == 'final' and sys.version_info >= (${2/./, })" 2> /dev/null
}

download_python() {
  export UV_PYTHON_INSTALL_DIR=$PWD/python
  python3 -m venv installer >&2 &&
    installer/bin/python -m pip install --disable-pip-version-check uv >&2 &&
    installer/bin/python -m uv python install "$version" >&2 &&
    installer/bin/python -m uv python find --managed-python "$version"
}

python=python$version
if ! is_final "$python" "$version" && ! python3 -c "import ensurepip" 2> /dev/null; then
  export DEBIAN_FRONTEND=noninteractive
  apt-get update
  apt-get install -y python3-venv
fi
if ! is_final "$python" "$version" && ! python=$(download_python); then
  echo "Python $version could not be downloaded. Trying the image's own." >&2
  python=python3
fi
if ! is_final "$python" 3.11; then
  echo "Bareme needs a final release of Python 3.11 or later. Choose a later base image." >&2
  exit 1
fi

"$python" -m venv venv
venv/bin/python -m pip install --disable-pip-version-check ./*.whl

# A grader that does not work here stops the build, where the teacher sees it. This also
# prepares the WebAssembly sandbox, if the kernel needs it.
for exercise in course/reference/*/; do
  [ -d "$exercise" ] || continue
  venv/bin/python -I -X utf8 -m bareme check "$exercise" --course course --min-score 0 --trust \
    --exercise "$(basename "$exercise")" --lang "$(cat language)"
done
