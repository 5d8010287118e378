#!/usr/bin/env bash
# The JavaScript that the runtime and the zombie example carry is linted and type-checked.
set -euo pipefail
cd "$(dirname "$0")/../.."

command -v npm >/dev/null || { apt-get update && apt-get install --yes npm; }
lint=tests/scripts/lint
npm install --prefix "$lint" --no-package-lock --no-audit --no-fund
"$lint/node_modules/.bin/eslint" --config "$lint/eslint.config.js" bt-runtime/js/src examples/zombies/scripts
"$lint/node_modules/.bin/tsc" --project "$lint"
