#!/usr/bin/env bash
# Type-checks and lints the code for macOS and Windows, tests included. Nothing is linked or run.
# Needs `rustup target add` for each target, or else micromamba.
# Usage: .ci/platforms.sh [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/.."

all_targets=(aarch64-apple-darwin x86_64-pc-windows-msvc)
[ $# -gt 0 ] || set -- "${all_targets[@]}"
# A standard library fits only the compiler of its own version, and conda-forge has both targets for this one.
conda_version=1.96.0
conda_rust=$PWD/target/platforms/rust-$conda_version

use_conda_rust() {
  if [ ! -x "$conda_rust/bin/rustc" ]; then
    local packages=(rust "rust-std-$(rustc --print host-tuple)" "${all_targets[@]/#/rust-std-}")
    # Their dependencies are a C compiler, and the target's own operating system.
    micromamba create --quiet --yes --no-deps --prefix "$conda_rust" --channel conda-forge \
      "${packages[@]/%/=$conda_version}"
  fi
  PATH=$conda_rust/bin:$PATH
}

export CARGO_TARGET_DIR=$PWD/target/platforms
stub=$PWD/.ci/platforms/c-stub
for target in "$@"; do
  [ -d "$(rustc --print target-libdir --target "$target")" ] || use_conda_rust
  echo "== $target, with $(rustc --version)"
  env "CC_${target//-/_}=$stub" "AR_${target//-/_}=$stub" \
    cargo clippy --locked --all-targets --keep-going --target "$target" -- -D warnings
done
