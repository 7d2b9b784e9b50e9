# shellcheck shell=bash
# What the suites' `run` scripts share: installing the outside programs that they drive.

# Downloads are kept here, outside the checkout, between runs.
TOOLS=${RUNS_E2E_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/runs-e2e}
mkdir -p "$TOOLS"

# debian COMMAND PACKAGE: installs the package unless the command is on PATH.
debian() {
    command -v "$1" >/dev/null && return
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    flock "$TOOLS/apt.lock" "${as_root[@]}" apt-get update -qq
    flock "$TOOLS/apt.lock" "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --no-install-recommends "$2" >/dev/null
}

# conda NAME PACKAGE...: installs conda-forge packages, once, in $TOOLS/NAME.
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
