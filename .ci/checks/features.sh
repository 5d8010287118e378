#!/usr/bin/env bash
# Each feature builds alone and without warnings, and the language is the same with none of the extras.
set -euo pipefail
cd "$(dirname "$0")/../.."

features=$(sed -n '/^\[features\]/,/^\[/s/^\([a-z]*\) = .*/\1/p' bt-runtime/Cargo.toml)
for feature in "" $features; do
    cargo check --package bt-runtime --no-default-features --features "$feature"
    cargo clippy --package bt-runtime --no-default-features --features "$feature" -- -D warnings
done

# Without the feature `load`, nothing of the loader is built.
dependencies=$(cargo tree --package bt-runtime --package bt-bevy --edges normal --prefix none)
if grep -E '^(bt-load|annotate-snippets|bevy_asset) ' <<< "$dependencies"; then exit 1; fi

cargo test --package test-language
