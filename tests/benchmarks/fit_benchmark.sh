#!/bin/sh
# Wall time and peak memory of whole one-input `fit` runs, with every approximator competing.
set -eu
program=$(dirname "$0")/../../build/bin/bitbudget
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

status=0
measure() {
  /usr/bin/time --output "$folder/usage" --format '%e %M' \
    "$program" fit --quiet --output "$folder" --formula "$@" >/dev/null
  label=$* awk '{
    megabytes = $2 * 1024 / 1e6
    printf "%7.2f %6.1f  %s\n", $1, megabytes, ENVIRON["label"]
    exit !($1 < 1 && megabytes < 100)
  }' "$folder/usage" || status=1
}

echo "seconds     MB  fit --formula ... (wanted: under 1 s and 100 MB)"
measure 'sin(x)' --range 0:pi/2 --max-error 1e-4
measure 'exp(-x^2)' --range -4:4 --max-error 1e-5
measure 'log(x)' --range 1:100 --max-error 1e-3
measure 'tanh(x)' --range -5:5 --budget 512B
measure 'x^2' --range -1:1 --budget 708bit --cost bits
measure '255*(x/4095)^2.2' --input-type u12 --output-type u8 --max-error 1
measure 'atan(x)' --input-type i16 --input-step 2^-12 --output-type i16 --output-step 2^-14 \
  --max-error 2^-12
exit $status
