#!/usr/bin/env bash
# What a user gets: the documentation, and the README's first tree in a crate outside this checkout.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/conda.sh
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT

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
RUSTDOCFLAGS="-D warnings" cargo doc --quiet --no-deps --all-features --package bt-runtime --package bt-macros --package bt-compiler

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
    bt-compiler bt-macros bt-runtime log typeid proc-macro2 quote syn unicode-ident atomic_refcell pin-project-lite strsim sync_wrapper | sort)

echo "-- from cargo package"
rm -f target/package/*.crate
cargo package --quiet --allow-dirty --no-verify --package bt-compiler --package bt-macros --package bt-runtime
for crate in bt-compiler bt-macros bt-runtime; do
    mkdir "$outside/$crate"
    tar --extract --file target/package/$crate-*.crate --strip-components 1 --directory "$outside/$crate"
    ls "$outside/$crate"/{README.md,LICENSE-APACHE,LICENSE-MIT} >/dev/null
done
new_user from-package --path "$outside/bt-runtime" --config "patch.crates-io.bt-macros.path='$outside/bt-macros'" \
    --config "patch.crates-io.bt-compiler.path='$outside/bt-compiler'"
printf '\n[patch.crates-io]\nbt-macros = { path = "../bt-macros" }\nbt-compiler = { path = "../bt-compiler" }\n' >>"$user/Cargo.toml"
as_user run

echo "-- on the oldest Rust"
use_oldest_rust
features=$(sed -n '/^\[features\]/,/^\[/s/^\([a-z]*\) = .*/\1/p' bt-runtime/Cargo.toml | xargs)
new_user on-oldest-rust --path "$PWD/bt-runtime"
as_user run
as_user add bt-runtime --path "$PWD/bt-runtime" --features "$features"
as_user check
