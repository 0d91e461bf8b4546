#!/bin/bash
#SBATCH --job-name=halo-exchange
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=8
#SBATCH --gpus-per-node=8
#SBATCH --time=00:10:00

# Rank 0 runs on the first node, and listens there. The job's number keeps two jobs on one node apart.
MASTER_ADDR=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | head -n 1)
export MASTER_ADDR MASTER_PORT=$((20000 + SLURM_JOB_ID % 10000))

srun --kill-on-bad-exit=1 python examples/halo_exchange.py "$@"
