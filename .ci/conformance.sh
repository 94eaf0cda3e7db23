#!/usr/bin/env bash
# Runs the official MCP conformance suite through the daemon: both eras, each with the fixture server
# on stdio and over Streamable HTTP.
set -euo pipefail
cd "$(dirname "$0")/.."

# The suite needs Node 22.
node=$PWD/target/node22/bin/node
[ -x "$node" ] || micromamba create --quiet --yes --prefix "$PWD/target/node22" --channel conda-forge nodejs=22
suite=tests/conformance
[ "$suite/node_modules/.package-lock.json" -nt "$suite/package-lock.json" ] || (cd "$suite" && npm ci --loglevel=error)
cargo build --workspace --bin foldout
foldout=${CARGO_TARGET_DIR:-$PWD/target}/debug/foldout

FOLDOUT_HOME=$(mktemp -d)
export FOLDOUT_HOME
started=()
trap 'kill "${started[@]}"; wait; rm -rf "$FOLDOUT_HOME"' EXIT

# start FILE COMMAND...: runs the command in the background until FILE has something in it.
start() {
    "${@:2}" &
    started+=($!)
    until [ -s "$1" ]; do
        kill -0 $!
        sleep 0.1
    done
}

# listen NAME COMMAND...: starts a command that prints its port, and keeps that in the file NAME.
listen() {
    # shellcheck disable=SC2094
    start "$FOLDOUT_HOME/$1" "${@:2}" >"$FOLDOUT_HOME/$1"
}

fixture=$PWD/tests/servers/fake.py
listen sessions python3 -B "$fixture" . --conformance --http streamable
listen stateless python3 -B "$fixture" . --conformance --http streamable --stateless
cat >"$FOLDOUT_HOME/config.yaml" <<EOF
servers:
  2025-11-25-stdio: {command: python3, args: [-B, "$fixture", ., --conformance]}
  2025-11-25-http: {url: "http://127.0.0.1:$(cat "$FOLDOUT_HOME/sessions")/mcp"}
  2026-07-28-stdio: {command: python3, args: [-B, "$fixture", ., --conformance, --stateless], shared: true}
  2026-07-28-http: {url: "http://127.0.0.1:$(cat "$FOLDOUT_HOME/stateless")/mcp"}
EOF
start "$FOLDOUT_HOME/daemon.json" "$foldout" serve --listen 127.0.0.1:0
listen forwarder "$node" "$suite/forward.js" "$FOLDOUT_HOME"

for revision in 2025-11-25 2026-07-28; do
    for transport in stdio http; do
        url=http://127.0.0.1:$(cat "$FOLDOUT_HOME/forwarder")/mcp/$revision-$transport
        log=target/conformance-$revision-$transport.log
        run=("$node" "$suite/node_modules/.bin/conformance" server --url "$url" --requirements "$revision")
        # Some checks wait only half a second for a reply, which a busy machine can miss.
        if ! "${run[@]}" >"$log" 2>&1 && ! "${run[@]}" >"$log" 2>&1; then
            cat "$log"
            exit 1
        fi
        echo "$revision, server on $transport: every required scenario passes (see $log)"
    done
done
