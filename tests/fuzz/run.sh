#!/bin/sh
# Runs fuzzers, FUZZ_JOBS at a time: run.sh BUILD seconds|runs AMOUNT NAME...
# A timed run keeps its corpus in BUILD/corpus. A counted one starts afresh from a fixed seed.
# Both replay tests/fuzz/cases/NAME, and leave an input that fails in BUILD/found.
set -eu

build=$1 unit=$2 amount=$3
shift 3
if [ $# -gt 1 ]; then
    printf '%s\n' "$@" | xargs -n 1 -P "${FUZZ_JOBS:-2}" "$0" "$build" "$unit" "$amount"
    exit
fi
name=$1
fuzzer=$build/fuzz_$name
log=$build/$name.log

# An agent syncs its files for every input, which is slow on a disk.
scratch=$(mktemp -d -p /dev/shm 2>/dev/null || mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
if [ "$unit" = runs ]; then
    corpus=$scratch/corpus
    set -- -runs="$amount" -seed=1 -reload=0
else
    corpus=$build/corpus/$name
    set -- -max_total_time="$amount"
fi
mkdir -p "$corpus" "$scratch/seeds" "$build/found"
set -- "$@" "$corpus" "$scratch/seeds"
[ ! -d "tests/fuzz/cases/$name" ] || set -- "$@" "tests/fuzz/cases/$name"

# Short stack traces and a small quarantine are faster. Rerun a failure by hand for full traces.
export ASAN_OPTIONS=malloc_context_size=4:quarantine_size_mb=32
if TMPDIR=$scratch FUZZ_SEEDS=$scratch/seeds UBSAN_OPTIONS=print_stacktrace=1 \
    "$fuzzer" -timeout=20 -artifact_prefix="$build/found/$name-" "$@" >"$log" 2>&1; then
    echo "fuzz $name: $(sed -n 's/^Done //p' "$log")"
else
    grep -v '^#[0-9]' "$log" | tail -n 80
    echo "fuzz $name: FAILED; to repeat it: $fuzzer $build/found/$name-..."
    exit 1
fi
