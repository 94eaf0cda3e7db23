#!/usr/bin/env bash
# Runs Claude Code, Codex, Gemini CLI and opencode against a scripted model, with and without foldout.
#   .ci/agents.sh                    every agent
#   .ci/agents.sh codex -k Daemon    one agent; the rest goes to unittest
# FOLDOUT_BIN names a binary to use in place of a new build. KEEP_SANDBOX=1 keeps each test's files.
set -euo pipefail
cd "$(dirname "$0")/.."

# The slowest first.
agents=(opencode gemini claude-code codex codex-gpt-5.5 codex-unknown-model)
if [ $# -gt 0 ]; then
  agents=("$1")
  shift
fi

# Without `rg`, an agent may try to download it.
if ! { command -v rg && command -v git && command -v ip; } > /dev/null; then
  sudo=()
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" apt-get install -y -qq ripgrep git iproute2 > /dev/null
fi
if [ -z "${FOLDOUT_BIN:-}" ]; then
  cargo build --workspace --bin foldout
  FOLDOUT_BIN="${CARGO_TARGET_DIR:-target}/debug/foldout"
fi
FOLDOUT_BIN=$(realpath "$FOLDOUT_BIN")
export FOLDOUT_BIN

cd tests/agents
[ node_modules -nt package-lock.json ] || npm ci --loglevel=error
# These two put their binaries in place with an install script, which .npmrc turns off for all the rest.
npm rebuild --ignore-scripts=false --loglevel=error @anthropic-ai/claude-code opencode-ai > /dev/null

isolated=(unshare --net sh -c 'ip link set lo up && exec "$@"' sh)
[ "$(id -u)" = 0 ] || isolated=(unshare --map-root-user "${isolated[@]:1}")
if ! "${isolated[@]}" true 2> /dev/null; then
  echo "No network namespace can be made here, so the agents run on this machine's network. They still have"
  echo "a home of their own and dummy keys, with updates and telemetry off, but nothing stops their requests."
  isolated=()
fi

# Output is held back, so that two agents' lines do not mix.
test_agent() {
  local agent=$1 output status=0
  shift
  output=$(AGENT=$agent "${isolated[@]}" python3 -m unittest "$@" 2>&1) || status=$?
  printf '== %s\n%s\n' "$agent" "$output"
  return "$status"
}

# Two lanes, each of which takes every other agent.
lane() {
  local index status=0
  for ((index = $1; index < ${#agents[@]}; index += 2)); do
    test_agent "${agents[index]}" "${@:2}" || status=1
  done
  return "$status"
}

status=0
lane 1 "$@" &
lane 0 "$@" || status=1
wait $! || status=1
exit "$status"
