#!/bin/sh
# Measures a program under Slurm and prints the summary in the job's output.
#
#   sbatch --nodes=2 --ntasks-per-node=4 job.sbatch ./stencil 200
#
#SBATCH --job-name=inst
#SBATCH --time=10

export OMP_NUM_THREADS="${SLURM_CPUS_PER_TASK:-1}"
results="inst-job-$SLURM_JOB_ID"

# Some versions of srun do not inherit --cpus-per-task from the job.
srun --cpus-per-task="$OMP_NUM_THREADS" inst run -a overview -o "$results" -- "$@"
status=$?

# If the time limit comes first, the results are kept: run this line afterwards.
inst merge "$results" -o "$results.h5"
exit "$status"
