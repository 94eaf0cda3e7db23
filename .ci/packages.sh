#!/usr/bin/env bash
# Lints the release workflow, and tries out the npm package and the wheel with the debug build.
# Needs npm, and micromamba unless actionlint is on the PATH.
set -euo pipefail
cd "$(dirname "$0")/.."

PATH=$PATH:$PWD/target/actionlint/bin:$PWD/target/linters/bin
if ! command -v actionlint > /dev/null; then
  micromamba create --quiet --yes --prefix "$PWD/target/actionlint" --channel conda-forge actionlint
fi
actionlint .github/workflows/*.yml

python3 -B -m unittest discover --start-directory packaging
cargo build --workspace --bin foldout
scripts/check-install --binary "${CARGO_TARGET_DIR:-target}/debug/foldout" npm wheel
