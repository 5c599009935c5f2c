# shellcheck shell=bash
# Serves a demo for the other scripts, until they exit.

# Takes the binary. Sets $scratch to a folder that is deleted at the end, and exports the demo's address as
# EXCERPTA_URL, and the token of its administrator as EXCERPTA_USER_TOKEN.
start_demo() {
  scratch=$(mktemp -d)
  "$1" demo --listen 127.0.0.1:0 --signup open >"$scratch/output" 2>"$scratch/log" &
  demo=$!
  trap 'kill "$demo"; wait "$demo"; rm -rf "$scratch"' EXIT
  until grep -q '^Plugin token:' "$scratch/output"; do
    kill -0 "$demo" || { cat "$scratch/log" >&2 && exit 1; }
    sleep 0.1
  done
  EXCERPTA_URL=$(printed 'Excerpta is serving at')
  EXCERPTA_USER_TOKEN=$(printed 'User token:')
  export EXCERPTA_URL EXCERPTA_USER_TOKEN
}

printed() { sed -n "s|^$1 *||p" "$scratch/output"; }
