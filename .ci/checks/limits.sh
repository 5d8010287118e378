#!/usr/bin/env bash
# Very large and very deep trees build and run, and many mutations of valid input never panic the compiler.
set -euo pipefail
cd "$(dirname "$0")/../.."

cargo test --package test-compiler --test largest
MUTANTS=10000 cargo test --package bt-compiler --lib mutation
