#!/usr/bin/env bash
# Lints and type-checks all JavaScript, then drives the inspector in Chromium.
# Screenshots land in target/screenshots.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v chromium >/dev/null; then
  sudo=()
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" apt-get install -y -qq chromium >/dev/null
fi
# The type check follows every script's imports.
git ls-files '*package-lock.json' | while read -r lock; do
  directory=$(dirname "$lock")
  [ "$directory/node_modules" -nt "$lock" ] || npm ci --prefix "$directory" --no-audit --no-fund --loglevel=error
done

tools=tests/inspector
"$tools/node_modules/.bin/eslint" --config "$tools/eslint.config.js" --max-warnings 0 .
"$tools/node_modules/.bin/tsc" --project "$tools/tsconfig.json"

cargo build --workspace --bin foldout
FOLDOUT_BIN="${CARGO_TARGET_DIR:-$PWD/target}/debug/foldout" node --test --test-concurrency=1 "$tools"/*.test.js
