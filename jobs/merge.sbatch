#!/bin/bash
# Merges the shards in RESULTS.h5.shards into RESULTS.h5, tests them and prints the report. submit-array submits it.
#
#   sbatch jobs/merge.sbatch RESULTS.h5
#SBATCH --job-name=discosweep-merge
#SBATCH --ntasks=1
#SBATCH --time=02:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu
shopt -s nullglob

# module load gcc/16 openmpi hdf5 openblas
program=${DISCOSWEEP:-$(command -v discosweep || echo build/discosweep)}
results=${1:?specify the results file}
[[ $results = /* ]] || results=./$results

is_idle() {
    local status
    status=$("$program" status "$1") && [[ $status != "$1"*": a run is "* ]]
}

# A stopped shard may have only part files. Its plan is merged first, so that a finished shard's replaces it.
shards=()
for plan in "$results".shards/*.h5.parts/study-plan; do
    shards+=("${plan%.parts/study-plan}")
done
for shard in "$results".shards/*.h5; do
    [ -e "$shard.parts/study-plan" ] || shards+=("$shard")
done
idle_shards=()
for shard in "${shards[@]}"; do
    if is_idle "$shard"; then idle_shards+=("$shard"); fi
done
"$program" merge --link-weights "$results" "${shards[@]}"

# A remaining shard would add its old plan to every later merge, but one with a run may have unmerged jobs.
for shard in "${idle_shards[@]}"; do
    if is_idle "$shard"; then rm -rf "$shard" "$shard.parts" "$shard.weights"; fi
done
rmdir --ignore-fail-on-non-empty "$results.shards"
