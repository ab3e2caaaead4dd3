#!/bin/sh
# Seeds the corpora from the project's samples, then runs targets side by side.
# Usage: fuzz/run.sh [SECONDS [TARGET...]]
set -eu
cd "$(dirname "$0")/.."
seconds=${1:-600}
if [ $# -gt 1 ]; then shift; else set -- rules editor playtest tables facts gdl grids lp; fi

# seed TARGET FIRST_BYTE FILE...: one input for each file.
seed() {
    target=$1 byte=$2
    shift 2
    mkdir -p "fuzz/corpus/$target"
    for file; do
        { printf %s "$byte"; cat "$file"; } >"fuzz/corpus/$target/$byte$(echo "$file" | tr / -)"
    done
}

data=examples/data
seed rules '' tests/golden/*/*.dl $data/*.dl facts/*.dl
seed editor '' tests/golden/*/*.dl tests/editor/golden/*.dl $data/*.dl
seed playtest "$(printf 'simulate\f{}\f')" examples/games/*.dl
seed playtest "$(printf 'solve\f{}\f')" examples/games/*.dl
seed facts 0 facts/gen1.ron tests/data/facts-v1.ron tests/data/bad-facts/*.ron
seed facts 1 tests/data/bad-facts/*.pl
seed facts 2 $data/creatures/species.csv tests/data/bad-facts/*.csv
seed facts 3 tests/data/facts-v1.ron tests/data/bad-facts/pokemon.txt
seed facts 4 $data/creatures/chart.csv
seed gdl '' examples/games/*.kif
seed grids 0 $data/room.*
seed grids 1 $data/maze.txt $data/crypt.txt
seed lp '' $data/*.lp
{
    printf 5
    for table in species chart trainers; do cat $data/creatures/$table.csv; printf '\f'; done
} >fuzz/corpus/facts/creatures

cargo fuzz build --sanitizer none --codegen-units 16
built=fuzz/target/$(rustc --print host-tuple)/release
for target; do
    seed "$target" '' tests/fuzzed/inputs/"$target"/*
    mkdir -p "fuzz/artifacts/$target"
    # The dictionary holds each of the target's words, in quotes.
    tr -s ' ' '\n' <"fuzz/words/$target.txt" | sed 's/.*/"&"/' >"fuzz/artifacts/$target.dict"
    "$built/$target" "fuzz/corpus/$target" -dict="fuzz/artifacts/$target.dict" \
        -artifact_prefix="fuzz/artifacts/$target/" -max_total_time="$seconds" -max_len=3000 \
        -timeout=20 -fork=1 -ignore_crashes=1 >"fuzz/artifacts/$target.log" 2>&1 &
done
wait

for target; do echo "$target: $(grep '^#' "fuzz/artifacts/$target.log" | tail -n 1)"; done
! find fuzz/artifacts -name 'crash-*' -o -name 'timeout-*' -o -name 'oom-*' | grep .
