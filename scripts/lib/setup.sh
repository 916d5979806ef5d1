# shellcheck shell=bash
# Sourced by the other scripts: installing what is missing, and building.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

BUILD_PACKAGES=(
    build-essential cmake ninja-build pkg-config protobuf-compiler protobuf-c-compiler
    libprotobuf-c-dev libglib2.0-dev libzmq3-dev libyaml-dev libjansson-dev libcsv-dev
    libmicrohttpd-dev libcurl4-openssl-dev libsmartcols-dev libpq-dev
)

PYTEST_PACKAGES=(
    python3-pytest python3-psycopg2 python3-zmq python3-protobuf python3-yaml python3-selenium
    openssl iproute2 procps patchelf
)

TEST_PACKAGES=(
    "${PYTEST_PACKAGES[@]}" python3-pytest-xdist python3-pandas python3-prometheus-client
    python3-jsonschema fonts-dejavu-core groff-base strace curl jq pgbouncer prometheus-alertmanager
)
# Ubuntu has its browsers only as snaps, which cannot see the tests' files in /tmp.
if ! grep -Eqs '^ID(_LIKE)?=.*ubuntu' /etc/os-release; then
    TEST_PACKAGES+=(chromium chromium-driver firefox-esr)
fi

# From conda-forge. 12.9 runs on drivers from 525 on, and still knows the V100.
# shellcheck disable=SC2034 # the scripts use it
CUDA_PACKAGES=(cuda-version=12.9 cuda-nvcc-tools cuda-nvcc-impl cuda-cudart-dev)

step() {
    printf '\n==> %s\n' "$*" >&2
}

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    else
        sudo "$@"
    fi
}

install_packages() {
    local package missing=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so these are assumed to be there: $*" >&2
        return
    fi
    for package; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
            missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    if [ "$(id -u)" != 0 ] && ! command -v sudo >/dev/null; then
        die "ask an administrator to run: apt-get install ${missing[*]}"
    fi
    step "Installing ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# Only the programs: left to itself, the package would also start a server for the whole system.
install_postgresql() {
    compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null && return
    command -v initdb >/dev/null && return
    local setting=/etc/postgresql-common/createcluster.d/gpufarm.conf
    install_packages postgresql-common
    command -v apt-get >/dev/null || return 0
    echo 'create_main_cluster = false' | as_root install -D -m 644 /dev/stdin "$setting"
    install_packages postgresql
    as_root rm "$setting"
}

set_up_build() {
    [ -e /proc/self/exe ] || die "/proc is not mounted; in a chroot: mount -t proc proc /proc"
    install_packages "${BUILD_PACKAGES[@]}" "$@"
    command -v npm >/dev/null || install_packages npm
}

set_up() {
    set_up_build "$@"
    install_postgresql
}

find_conda() {
    command -v micromamba || command -v mamba || command -v conda
}

# install_from_conda FOLDER PACKAGE...
install_from_conda() {
    local conda
    conda=$(find_conda) || die "this needs micromamba, mamba or conda, none of which needs root"
    "$conda" create -y -q -p "$1" --override-channels -c conda-forge "${@:2}" >&2
}

# build FOLDER [CMAKE OPTION...]
build() {
    step "Building in $1"
    local configure=(cmake -S "$ROOT" -B "$ROOT/$1" -G Ninja -DGPUFARM_LOCAL_ONLY=OFF "${@:2}")
    # CMake's first run places pkg-config's -isystem flags unlike the later ones, which would rebuild.
    [ -e "$ROOT/$1/build.ninja" ] || "${configure[@]}" >/dev/null
    "${configure[@]}" | sed -n 's/^-- \(.*CUDA.*\)/\1/p'
    cmake --build "$ROOT/$1"
}

# build_sanitized [CMAKE OPTION...], after build/, whose kernels it takes.
build_sanitized() {
    build build-sanitize -DGPUFARM_SANITIZE=ON -DGPUFARM_CUDA=ON \
        -DGPUFARM_KERNELS_FROM="$ROOT/build" "$@"
}

has_cuda_runner() {
    [ -x "$ROOT/build/bin/gpufarm-runner-cuda" ]
}
