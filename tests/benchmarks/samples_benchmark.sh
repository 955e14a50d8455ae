#!/bin/sh
# Wall time and peak memory of reading and fitting a noisy curve, with every approximator competing.
set -eu
program=$(dirname "$0")/../../build/bin/bitbudget
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

for rows in 100000 1000000; do
  awk -v rows="$rows" 'BEGIN {
    srand(1)
    print "volts,level"
    for (i = 0; i < rows; ++i) {
      x = 5 * i / (rows - 1)
      printf "%.7f,%.5f\n", x, 10 * log(1 + x) + sin(2 * x) + 0.004 * (rand() - 0.5)
    }
  }' >"$folder/curve.csv"
  /usr/bin/time --append --output "$folder/usage" --format "$rows %e %M" \
    "$program" fit --quiet --output "$folder/out" --data "$folder/curve.csv" \
    --input volts --target level --max-error 0.02 >/dev/null
done

echo "   rows seconds     MB  (wanted: under 10 s, and at most 12 times the time and the memory)"
awk '{
  seconds[NR] = $2
  megabytes[NR] = $3 * 1024 / 1e6
  printf "%7d %7.2f %6.1f\n", $1, $2, megabytes[NR]
}
END {
  exit !(seconds[2] < 10 && seconds[2] <= 12 * seconds[1] && megabytes[2] <= 12 * megabytes[1])
}' "$folder/usage"
