#!/bin/sh
# Opens Bareme, and sets it up the first time. Ouvre Bareme, et l'installe la première fois.

setup=$(CDPATH='' cd -- "$(dirname -- "$0")" && pwd)/setup
if [ "$(uname -s)" = Darwin ]; then
  own="${XDG_DATA_HOME:-$HOME/Library/Application Support}/bareme"
  export UV_MANAGED_PYTHON=1 # looking at Apple's python3 would offer to install Xcode
else
  own="${XDG_DATA_HOME:-$HOME/.local/share}/bareme"
fi

# The settings of another Python must not reach this one, nor the programs that it starts.
unset PYTHONHOME PYTHONPATH

# A file manager may give no terminal. What is said then goes to a file, which opens on a failure.
log=''
if [ ! -t 1 ] && [ ! -t 2 ] && [ $# = 0 ]; then
  log=$(mktemp -d)/Bareme.txt # only its owner can read the app's address there
  exec >"$log" 2>&1
fi

fail() {
  printf '\n%s\n' "$@" >&2
  if [ -n "$log" ]; then
    xdg-open "$log"
  elif [ -t 0 ]; then
    printf '\n[Enter / Entrée] ' >&2
    read -r _
  fi
  exit 1
}

# In a new folder each time. It counts only once it is whole, so two set-ups cannot harm each other.
set_up() (
  mkdir -p "$own/versions" && folder=$(mktemp -d "$own/versions/$version.XXXXXX") || exit
  trap 'rm -rf "$folder"' EXIT
  trap 'exit 1' HUP INT TERM
  export UV_SYSTEM_CERTS=1 UV_PYTHON_INSTALL_DIR="$own/python"
  cd "$folder" && gzip -dc "$setup/uv-$(uname -m).gz" >uv && chmod +x uv || exit
  cp "$setup"/bareme-*.whl . || exit
  ./uv venv --no-project --python '>=3.11,<3.15' environment || exit
  # A Linux without Landlock needs the WebAssembly sandbox too.
  ./uv pip install --python environment --only-binary :all: --compile-bytecode \
    "$(echo ./bareme-*.whl)[wasm]" pip || exit
  rm uv bareme-*.whl
  trap - EXIT
  echo "$folder/environment/bin/python" >ready && mv ready "$own/versions/$version"
)

is_set_up() {
  python=$(cat "$own/versions/$version" 2>/dev/null) && "$python" -I -c 'import bareme' 2>/dev/null
}

version=$(cat "$setup/version" 2>/dev/null) || fail \
  'Unzip the whole of Bareme first, and leave this file in its folder.' \
  "Décompressez d’abord tout Bareme, et laissez ce fichier dans son dossier."

if ! is_set_up; then
  echo 'Setting up Bareme. This happens once, and needs the Internet.' >&2
  echo "Installation de Bareme. Elle n’a lieu qu’une fois, et demande une connexion à Internet." >&2
  { set_up && is_set_up; } || fail \
    'The set-up failed: see the lines above. Check the connection, and open Bareme again.' \
    "L’installation a échoué : voir ci-dessus. Vérifiez la connexion, puis rouvrez Bareme."
fi

trap : INT # Bareme answers Ctrl+C itself
"$python" -I -m bareme launch "$@" || fail \
  'Bareme has stopped: the lines above say why.' \
  "Bareme s’est arrêté : les lignes ci-dessus en donnent la raison."
[ -z "$log" ] || rm -r "$(dirname "$log")"
