#!/usr/bin/env bash
# Installs the outside programs that the suites drive. A suite's `run` script sources this and calls
# `need`. Run by itself, it installs them all.

# Downloads are kept here, outside the checkout, between runs.
TOOLS=${RUNS_E2E_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/runs-e2e}
E2E=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
mkdir -p "$TOOLS"

# need TOOL...: installs each, unless it is there. Suites that run at once take turns.
need() {
    local tool
    for tool in "$@"; do
        (
            flock 9
            case $tool in
            chromium | shellcheck | tmux) debian "$tool" "$tool" ;;
            luacheck) debian luacheck lua-check ;;
            code-server) conda code-server code-server=4.114.0 ;;
            helix) conda helix helix=25.07.1 tree-sitter-cli=0.26.7 ;;
            neovim) conda nvim nvim=0.12.2 ;;
            nostr-relay) pip_env nostr-relay "$E2E/nostr/requirements.txt" ;;
            npm:*) node_modules "$E2E/${tool#npm:}" ;;
            *) echo "There is no tool called $tool." >&2 && false ;;
            esac
        ) 9>"$TOOLS/install.lock"
    done
}

# debian COMMAND PACKAGE: installs the package unless the command is on PATH.
debian() {
    command -v "$1" >/dev/null && return
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "$2" >/dev/null
}

# conda NAME PACKAGE...: installs conda-forge packages in $TOOLS/NAME.
conda() {
    local prefix=$TOOLS/$1
    shift
    [ "$(cat "$prefix/.packages" 2>/dev/null)" = "$*" ] && return
    if ! command -v micromamba >/dev/null; then
        echo "This suite installs $* with micromamba, which is not on PATH." >&2
        return 1
    fi
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@"
    echo "$*" >"$prefix/.packages"
}

# pip_env NAME REQUIREMENTS: makes a Python environment in $TOOLS/NAME.
pip_env() {
    local prefix=$TOOLS/$1
    cmp -s "$2" "$prefix/requirements.txt" && return
    python3 -m venv --clear --without-pip "$prefix"
    python3 -m pip --python "$prefix/bin/python" install --quiet --disable-pip-version-check \
        --no-compile --no-deps --requirement "$2"
    cp "$2" "$prefix/requirements.txt"
}

# node_modules FOLDER: installs what the folder's lock names.
node_modules() {
    [ "$1/node_modules/.package-lock.json" -nt "$1/package-lock.json" ] && return
    npm ci --prefix "$1" --silent --prefer-offline --no-audit --no-fund
}

if [ "${BASH_SOURCE[0]}" = "$0" ]; then
    set -euo pipefail
    need chromium tmux shellcheck luacheck code-server helix neovim nostr-relay npm:{dap,nostr,player,vscode}
fi
