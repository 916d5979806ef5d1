# shellcheck shell=bash disable=SC2154
# The steps of scripts/package that take this machine's compiler, libraries and PostgreSQL.

BUILD=build

build_programs() {
    set_up patchelf
    build "$BUILD"
}

# add_licence_of FILE
add_licence_of() {
    local owner
    owner=$(dpkg-query -S "*/${1##*/}" 2>/dev/null | sed -n '1s/:.*//p') || true
    [ ! -e "/usr/share/doc/$owner/copyright" ] ||
        install -D -m 644 "/usr/share/doc/$owner/copyright" "$tree/licences/$owner"
}

# Debian's PostgreSQL finds its files from where it lies, if lib/ and share/ keep their places.
add_postgresql() {
    local home version
    home=$(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -V | tail -n 1)
    home=${home%/bin/initdb}
    version=${home##*/}
    [ -d "$home" ] || die "--with-postgresql needs Debian's or Ubuntu's PostgreSQL, or --portable"
    copy_postgresql "$home" "$version"
    mkdir -p "$tree/share/postgresql/$version"
    tar -C "/usr/share/postgresql/$version" -ch --exclude=man . | tar -C "$tree/share/postgresql/$version" -x
}

finish() {
    :
}
