# shellcheck shell=bash disable=SC2154
# The steps of scripts/package that take all from the toolchain, and nothing from this machine.

# shellcheck source=scripts/lib/toolchain.sh
. "$ROOT/scripts/lib/toolchain.sh"

BUILD=build-portable

build_programs() {
    [ -e "$TOOLCHAIN/lib/libcsv.so" ] || "$ROOT/scripts/install-toolchain"
    use_toolchain
    build "$BUILD" -DGPUFARM_TESTS=OFF -DGPUFARM_NVCC="$TOOLCHAIN/bin/nvcc"
}

# add_licence_of FILE
add_licence_of() {
    local record owner=libcsv
    if [[ $1 != */libcsv.* ]]; then
        record=$(grep -lF "\"$(realpath --relative-to="$TOOLCHAIN" "$1")\"" "$TOOLCHAIN"/conda-meta/*.json) ||
            die "$1 is not from the toolchain"
        owner=$(basename "$record" .json)
    fi
    mkdir -p "$tree/licences"
    cp -r "$TOOLCHAIN/licences/$owner" "$tree/licences"
}

# conda-forge's PostgreSQL looks for its files in the share/ beside its bin/.
add_postgresql() {
    local version
    version=$(pg_config --version | grep -oE '[0-9]+' | head -n 1)
    copy_postgresql "$TOOLCHAIN" "$version"
    mkdir -p "$tree/lib/postgresql/$version/share/extension"
    cp -r "$TOOLCHAIN"/share/{*.bki,*.sample,*.sql,sql_features.txt,timezonesets,tsearch_data} \
        "$tree/lib/postgresql/$version/share"
    cp "$TOOLCHAIN"/share/extension/plpgsql* "$tree/lib/postgresql/$version/share/extension"
}

# The libraries would look for time zones and settings in the toolchain's folder, which on another
# host may be anybody's. Slashes keep the text at its length.
look_in_usr() {
    local pattern padding
    pattern=$(sed 's/[][\.*^$|]/\\&/g' <<<"$TOOLCHAIN")
    padding=$(LC_ALL=C sed 's/^....//; s|.|/|g' <<<"$TOOLCHAIN")
    programs | LC_ALL=C xargs -d '\n' sed -i "s|$pattern|/usr$padding|g"
}

check_glibc_floor() {
    local newest
    newest=$(programs | xargs -d '\n' x86_64-conda-linux-gnu-objdump -p |
        sed -n 's/.* GLIBC_\([0-9.]*\)$/\1/p' | sort -V | tail -n 1)
    printf '%s\n' "$newest" "$GLIBC_FLOOR" | sort -V -C || die "a file needs glibc $newest"
}

finish() {
    look_in_usr
    check_glibc_floor
}
