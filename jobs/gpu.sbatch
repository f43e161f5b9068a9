#!/bin/bash
# sweep.sbatch for programs that request GPUs in their `resources:`. Keep the two files in one directory.
#
#   sbatch --nodes=2 --gpus-per-node=4 --cpus-per-task=32 --mem=128G jobs/gpu.sbatch study.yaml --out study.h5
#
# Each node has one task, so --cpus-per-task is its number of cores. discosweep divides them and the GPUs among the jobs.
#SBATCH --job-name=discosweep-gpu
#SBATCH --ntasks-per-node=1
#SBATCH --gpus-per-node=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=32G
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@180
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu

# module load cuda
# $0 is SLURM's copy of this script. Some versions of squeue append the arguments to the original path.
command=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%o)
exec bash "$(dirname -- "${command% "$*"}")/sweep.sbatch" "$@"
