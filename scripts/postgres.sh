# shellcheck shell=bash
# Finds the Postgres programs, for the other scripts.

# Prints the folder of a Postgres from 15 on, or fails.
postgres_bin() {
  local on_path folder major
  on_path=$(command -v initdb || true)
  for folder in "${EXCERPTA_POSTGRES_BIN:-}" "${on_path%/*}" /usr/lib/postgresql/*/bin /usr/pgsql-*/bin \
    {/opt/homebrew,/usr/local}/opt/postgresql*/bin /Applications/Postgres.app/Contents/Versions/*/bin; do
    [ -x "$folder/postgres" ] || continue
    major=$("$folder/postgres" --version | grep -oE '[0-9]+' | head -n 1)
    if [ "$major" -ge 15 ]; then
      echo "$folder"
      return
    fi
  done
  return 1
}
