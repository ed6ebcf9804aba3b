#!/bin/sh
# Prints the folder of a Node of version 22 or later, which Colyseus needs. If PATH has none, one is
# installed under build/ from conda-forge.
set -eu
if node -e 'process.exit(parseInt(process.versions.node) < 22 ? 1 : 0)' 2>/dev/null; then
  dirname "$(command -v node)"
  exit
fi
folder="$PWD/build/node22"
if [ ! -x "$folder/bin/node" ]; then
  command -v micromamba >/dev/null || {
    echo "The benchmark needs Node 22 or later on PATH, or micromamba to install it" >&2
    exit 1
  }
  micromamba create --quiet --yes --prefix "$folder" --channel conda-forge nodejs=22 >&2
fi
echo "$folder/bin"
