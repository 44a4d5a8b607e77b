#!/usr/bin/env bash
# Rerun every chapter against its stored output, and build the site. This needs Python and make.
set -euo pipefail
cd "$(dirname "$0")/.."

make test
make book
