#!/usr/bin/env bash
# Checks the files in deploy/, and those that `foldout service install` writes, with systemd's own tools
# and a plist parser. No service manager need be running.
set -euo pipefail
cd "$(dirname "$0")/.."

if ! command -v systemd-socket-activate > /dev/null; then
  apt-get update -qq
  apt-get install -y -qq --no-install-recommends systemd
fi
cargo build --workspace --bin foldout

box=$(mktemp -d)
activator=
clean_up() {
  if [ -n "$activator" ]; then
    kill "$activator" 2> /dev/null || true
    wait "$activator" || true
  fi
  rm -rf "$box"
}
trap clean_up EXIT

# A space and a percent sign, since unit files treat both specially.
home="$box/a 100% home"
mkdir -p "$home" "$box/run" "$box/static"
foldout="$home/foldout"
cp "${CARGO_TARGET_DIR:-target}/debug/foldout" "$foldout"
in_box=(env -i HOME="$home" FOLDOUT_HOME="$home/state" XDG_RUNTIME_DIR="$box/run" PATH="$PATH")
verify=(systemd-analyze verify --man=no --recursive-errors=no)

echo "== the installed units"
"${in_box[@]}" "$foldout" service install --manager systemd --no-start
"${in_box[@]}" "${verify[@]}" --user "$home"/.config/systemd/user/foldout.{service,socket}

echo "== the units in deploy/"
for unit in foldout.service foldout.socket foldout-system.service; do
  sed "s|/usr/bin/foldout|/bin/true|" "deploy/$unit" > "$box/static/$unit"
done
"${in_box[@]}" "${verify[@]}" --user "$box"/static/foldout.{service,socket}
"${verify[@]}" "$box/static/foldout-system.service"

echo "== the launchd agent"
"${in_box[@]}" "$foldout" service install --manager launchd --no-start
python3 - "$foldout" "$home/Library/LaunchAgents/foldout.plist" deploy/foldout.plist << 'PYTHON'
import pathlib, plistlib, sys
installed, template = (plistlib.loads(pathlib.Path(path).read_bytes()) for path in sys.argv[2:])
assert installed["ProgramArguments"] == [sys.argv[1], "serve"], installed
assert installed.keys() == template.keys()
PYTHON

echo "== socket activation and readiness"
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
"${in_box[@]}" systemd-socket-activate --listen "127.0.0.1:$port" \
  --setenv FOLDOUT_HOME --setenv NOTIFY_SOCKET="$box/notify" "$foldout" serve &
activator=$!
python3 - "$port" "$box/notify" << 'PYTHON'
import http.client, socket, sys, time
notices = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
notices.bind(sys.argv[2])
notices.settimeout(60)
for _ in range(600):
    daemon = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]), timeout=60)
    try:
        daemon.request("GET", "/healthz")
        break
    except ConnectionRefusedError:
        time.sleep(0.1)
assert daemon.getresponse().status == 200
assert b"READY=1" in notices.recv(4096)
PYTHON
kill "$activator"
wait "$activator"
activator=
echo "== all sound"
