# shellcheck shell=bash

# Usage: use_conda <name> <package>...
# Installs the packages from conda-forge under target/tools/<name>, once, and puts them first on PATH.
use_conda() {
    local prefix="$PWD/target/tools/$1"
    shift
    [ -d "$prefix/bin" ] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
    export PATH="$prefix/bin:$PATH"
}

# Usage: use_oldest_rust [target]
# The oldest Rust that the crates support, with its library's source, and that library built for one more target.
# It links with the system's C compiler.
use_oldest_rust() {
    local version
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
    use_conda "rust-$version${1:+-$1}" --no-deps {rust,rust-src,"rust-std-$(uname -m)-unknown-linux-gnu"}"=$version" \
        ${1:+"rust-std-$1=$version"}
    rustc --version | grep "^rustc $version"
}
