#!/bin/bash
# One MPI job that saves its work and requeues itself before its time limit:
#
#   sbatch --nodes=4 --ntasks-per-node=32 --mem-per-cpu=1G jobs/sweep.sbatch study.yaml --out study.h5
#
# The arguments are those of "discosweep run". It starts one worker process for each core that it is given.
#SBATCH --job-name=discosweep
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

# module load gcc/16 openmpi hdf5 openblas
program=${DISCOSWEEP:-$(command -v discosweep || echo build/discosweep)}
max_requeues=${DISCOSWEEP_REQUEUES:-50} # a training job longer than --time would be requeued indefinitely
cores=${SLURM_CPUS_PER_TASK:-1}
task_count=${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}
if [ "$task_count" = 1 ]; then mpi_type=none; else mpi_type=${SLURM_MPI_TYPE:-pmix}; fi # one task needs no MPI plugin
case ${DISCOSWEEP_LAUNCHER:-srun} in
srun) launcher=(srun --mpi="$mpi_type" --cpus-per-task="$cores" --kill-on-bad-exit) ;;
mpirun) launcher=(mpirun -np "$task_count" --bind-to none) ;;
*) echo "DISCOSWEEP_LAUNCHER is srun or mpirun, not \"$DISCOSWEEP_LAUNCHER\"" >&2 && exit 2 ;;
esac

job=$SLURM_JOB_ID
if [ -n "${SLURM_ARRAY_TASK_ID-}" ]; then # submit-array puts the number of shards and the results first
    [[ ${1-} =~ ^[0-9]+$ ]] || { echo "submit an array with jobs/submit-array" >&2 && exit 2; }
    job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID # the last task's SLURM_JOB_ID denotes the entire array
    set -- --shard="$SLURM_ARRAY_TASK_ID/$1" --base="$2" --out="$2.shards/$SLURM_ARRAY_TASK_ID-of-$1.h5" "${@:3}"
fi

# The run stops before the signal if a long termination_grace_period requires that.
DISCOSWEEP_END_TIME=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$job" --format=%e) \
    "${launcher[@]}" "$program" run --workers="$cores" "$@" &
pid=$! received_warning=
trap 'received_warning=1; kill -USR1 $pid' USR1
until wait $pid; status=$?; [ $status -le 128 ] || [ ! -d /proc/$pid ]; do :; done # a signal interrupts wait
[ $status -le 128 ] || { wait $pid; status=$?; }

# 75 is "stopped, with finished work saved". Pre-emption signals the tasks but not this shell, and a signal that reaches
# a launcher or a starting rank gives some other status. After scancel, the job is no longer RUNNING.
read -r state preemption_time < <(squeue --noheader --jobs="$job" --Format=State,PreemptTime)
if [ "$state" = RUNNING ] && [ "${SLURM_RESTART_COUNT:-0}" -lt "$max_requeues" ]; then
    if [[ $status -eq 75 || ($status -gt 128 && $received_warning) || ($status -ne 0 && $preemption_time = [0-9]*) ]]; then
        scontrol requeue "$job"
    fi
fi
exit $status
