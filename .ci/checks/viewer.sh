#!/usr/bin/env bash
# The viewer's page passes its linters and its tests in Chromium, its reasons agree with the reference
# interpreter, and names stay text in Graphviz, Mermaid and rustdoc. Screenshots are left in target/viewer.
set -euo pipefail
cd "$(dirname "$0")/../.."

missing=()
for tool in chromium:chromium dot:graphviz npm:npm; do
    command -v "${tool%:*}" > /dev/null || missing+=("${tool#*:}")
done
if ((${#missing[@]})); then
    apt-get update -qq
    apt-get install -y -qq "${missing[@]}"
fi

target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
export VIEWER_FIXTURES="$target/viewer"
rm -rf "$VIEWER_FIXTURES"
mkdir -p "$VIEWER_FIXTURES"
cargo run --package test-tracing -- write "$VIEWER_FIXTURES"
cargo run --package test-random --features viewer --example explained -- "$VIEWER_FIXTURES"
cargo doc --package test-tracing --lib --no-deps
cp "$target/debug/viewer-fixtures" "$target/doc/test_tracing/struct.Hostile.html" tests/tracing/fixtures/lib.rs "$VIEWER_FIXTURES"

cd tests/tracing/browser
npm ci --no-audit --no-fund --loglevel error
cmp node_modules/d3-hierarchy/dist/d3-hierarchy.min.js ../../../bt-runtime/viewer/src/page/vendor/d3-hierarchy.min.js
npm run format -- --check
npm run lint
npm test
