#!/usr/bin/env bash
# Tests many random trees: `soak.sh 1000 5000` takes the seeds from 1000 up to 5000, and stops at a failure.
set -euo pipefail
cd "$(dirname "$0")"

first=${1:-1000} end=${2:-5000} batch=${3:-50}
for ((start = first; start < end; start += batch)); do
    seeds="$start..$((start + batch < end ? start + batch : end))"
    echo "seeds $seeds"
    SEEDS=$seeds cargo test --quiet --profile soak --package test-random
done
