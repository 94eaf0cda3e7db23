#!/usr/bin/env bash
# Summaries and a narrative from a real model: SmolLM2-135M, served by llama.cpp on loopback.
# Needs python3, and micromamba unless llama-server is on the PATH.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/target/llm
mkdir -p "$tools"

PATH=$PATH:$tools/llama/bin
if ! command -v llama-server >/dev/null; then
  micromamba create --yes --quiet --prefix "$tools/llama" --channel conda-forge 'llama.cpp=*=cpu*'
fi

export FOLDOUT_TEST_GGUF=$tools/model.gguf
if [ ! -f "$FOLDOUT_TEST_GGUF" ]; then
  python3 -m venv "$tools/venv"
  "$tools/venv/bin/pip" install --quiet --requirement tests/llm/model/requirements.txt
  "$tools/venv/bin/python" tests/llm/model/make_gguf.py "$FOLDOUT_TEST_GGUF"
fi

cargo test --workspace --test llm -- --ignored --nocapture real_model
