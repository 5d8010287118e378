#!/usr/bin/env bash
# What a user gets: the documentation, and the README's first tree in a crate outside this checkout.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/conda.sh
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT

# The crate that users depend on, and ours that it is made of.
mapfile -t crates < <(cargo tree --package bt-runtime --all-features --edges no-dev --prefix none | grep -o '^bt-[a-z]*' | sort -u)
packages=("${crates[@]/#/--package=}")

# Usage: new_user <name> <arguments of cargo add>...
new_user() {
    user="$outside/$1"
    shift
    cargo new --quiet --vcs none "$user"
    awk '/^```rust$/ { inside = 1; next } inside && /^```/ { exit } inside' README.md >"$user/src/main.rs"
    sed -i '1i #![deny(warnings)]' "$user/src/main.rs"
    as_user add bt-runtime "$@"
}

as_user() {
    CARGO_TARGET_DIR="$PWD/target/outside" cargo "$1" --quiet --manifest-path "$user/Cargo.toml" "${@:2}"
}

echo "-- rustdoc"
RUSTDOCFLAGS="-D warnings" cargo doc --quiet --no-deps --all-features "${packages[@]}"

echo "-- from a git URL"
mkdir "$outside/repository"
git ls-files -z | xargs -0 cp --parents --no-dereference --target-directory "$outside/repository"
git -C "$outside/repository" init --quiet
git -C "$outside/repository" add .
git -C "$outside/repository" -c user.name=ci -c user.email=ci@localhost commit --quiet --message "The working tree"
new_user from-git --git "file://$outside/repository"
as_user run

echo "-- default dependencies"
diff <(as_user tree --edges no-dev --prefix none | cut -d' ' -f1 | sort -u) <(printf '%s\n' from-git \
    bt-compiler bt-core bt-crowd bt-macros bt-runtime bt-script log typeid proc-macro2 quote syn unicode-ident atomic_refcell pin-project-lite strsim sync_wrapper | sort)

echo "-- from cargo package"
rm -f target/package/*.crate
cargo package --quiet --allow-dirty --no-verify "${packages[@]}"
patches="[patch.crates-io]"
for crate in "${crates[@]}"; do
    mkdir "$outside/$crate"
    tar --extract --file target/package/"$crate"-[0-9]*.crate --strip-components 1 --directory "$outside/$crate"
    ls "$outside/$crate"/{README.md,LICENSE-APACHE,LICENSE-MIT} >/dev/null
    patches+=$'\n'"$crate = { path = '$outside/$crate' }"
done
echo "$patches" >"$outside/patches.toml"
new_user from-package --path "$outside/bt-runtime" --config "$outside/patches.toml"
printf '\n%s\n' "$patches" >>"$user/Cargo.toml"
as_user run

echo "-- on the oldest Rust"
use_oldest_rust
features=$(sed -n '/^\[features\]/,/^\[/s/^\([a-z]*\) = .*/\1/p' bt-runtime/Cargo.toml | xargs)
new_user on-oldest-rust --path "$PWD/bt-runtime"
as_user run
as_user add bt-runtime --path "$PWD/bt-runtime" --features "$features"
as_user check
