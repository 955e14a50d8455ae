#!/bin/sh
# One sweep on one thread, two threads and two ranks. Needs two idle cores and -DBITBUDGET_MPI=ON.
set -eu
root=$(dirname "$0")/../..
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# usage: sweep NAME THREADS [LAUNCHER...]
sweep() {
  name=$1 threads=$2
  shift 2
  /usr/bin/time --output "$folder/$name.seconds" --format %e \
    "$@" "$root/build/bin/bitbudget" compare "$root/scenarios/three_networks.toml" \
    --budgets 32B:1kB --steps 32 --format csv --quiet --threads "$threads" \
    --output "$folder/$name" >"$folder/$name.csv"
}

sweep one 1
sweep threads 2
sweep ranks 1 mpirun -np 2 --host localhost:2 --mca pml ob1 --mca btl self,vader \
  --mca oob_tcp_if_include lo

status=0
echo "one thread: $(cat "$folder/one.seconds") s (wanted: 1.8x faster on two, with the same rows)"
for name in threads ranks; do
  cmp "$folder/one.csv" "$folder/$name.csv" || status=1
  awk -v name="$name" -v one="$(cat "$folder/one.seconds")" '{
    printf "two %s: %.2f s, %.2fx\n", name, $1, one / $1
    exit !(one / $1 >= 1.8)
  }' "$folder/$name.seconds" || status=1
done
exit $status
