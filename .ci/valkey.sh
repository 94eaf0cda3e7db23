#!/usr/bin/env bash
# The store's contract, outages and two daemons, against a real Valkey.
set -euo pipefail
cd "$(dirname "$0")/.."

export PATH="$PATH:$PWD/target/valkey/bin"
if ! command -v valkey-server >/dev/null; then
  micromamba create --quiet --yes --prefix "$PWD/target/valkey" --channel conda-forge valkey-server
fi
valkey-server --version

cargo test --workspace --test store -- --ignored valkey::
