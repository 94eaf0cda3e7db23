#!/usr/bin/env bash
# Embeddings from the real all-MiniLM-L6-v2: its download, its vectors, and the quick start with it.
set -euo pipefail
cd "$(dirname "$0")/.."

export FOLDOUT_TEST_MODEL=$PWD/target/embeddings
cargo build --workspace --bin foldout
"${CARGO_TARGET_DIR:-target}/debug/foldout" models pull --folder "$FOLDOUT_TEST_MODEL"
cargo test --workspace --test analysis -- --ignored real_model
