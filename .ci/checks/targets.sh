#!/usr/bin/env bash
# Each feature builds on the targets that the book lists for it, and runs as WebAssembly without a panic.
set -euo pipefail
cd "$(dirname "$0")/../.."
source .ci/conda.sh
use_oldest_rust wasm32-unknown-unknown
command -v node > /dev/null || use_conda node nodejs
export CARGO_TARGET_DIR="$PWD/target/targets" RUSTFLAGS=-Dwarnings CARGO_INCREMENTAL=0

# Usage: check_each <features> <arguments of cargo check>...
check_each() {
    for feature in "" $1; do
        echo "-- ${feature:-no features}: ${*:2}"
        cargo check --quiet --package test-targets --no-default-features --features "$feature" "${@:2}"
    done
}

check_each "alloc std load serde tokio trace tracing viewer" --target wasm32-unknown-unknown
# The tests print nothing here, and a panic is a trap.
run='WebAssembly.instantiate(fs.readFileSync(process.argv[1])).then((it)=>process.exit(it.instance.exports.main()))'
CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER="node --stack-trace-limit=50 --eval $run" \
    cargo test --quiet --package test-targets --lib --target wasm32-unknown-unknown

# These cores have no compare-and-swap. Their libraries are built from source, so no target has to be installed.
export RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_BUILD_STD=core,alloc
cores=(--target thumbv6m-none-eabi --target riscv32imc-unknown-none-elf)
check_each "alloc serde trace" "${cores[@]}"

echo "-- a program that has not chosen how to emulate atomics is told its choices"
refusal=$(! cargo check --quiet --package bt-runtime --no-default-features "${cores[@]}" 2>&1)
grep --max-count 1 'critical-section.*unsafe-assume-single-core' <<<"$refusal"
