#!/bin/sh
# For each error limit, the approximator that needs the least flash. Needs jq.
# usage: examples/smallest_per_error.sh 'sin(x)' 0:pi/2
set -eu

rows=$(bitbudget compare --formula "$1" --range "$2" --errors 1e-2:1e-4 --format json --quiet)
printf '%s\n' "$rows" | jq --raw-output '
  map(select(.reached)) | group_by(.max_error) | reverse[] | min_by(.flash)
  | "\(.max_error)\t\(.approximator)\t\(.flash) B"'
