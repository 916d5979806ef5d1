#!/bin/bash
# Runs a gpufarm agent on each node of the allocation. Its arguments are the agents':
#
#   sbatch --nodes=8 --gpus-per-node=4 agents.sbatch \
#       --coordinator farm.example:7421 --join-token-file ~/join-token
#
#SBATCH --job-name=gpufarm-agents
#SBATCH --output=gpufarm-agents-%j.log
#SBATCH --time=1:00:00
#SBATCH --no-kill
set -euo pipefail

agent=$(command -v gpufarm-agent) || {
    echo "gpufarm-agent is not on the PATH that sbatch was given" >&2
    exit 2
}

# As variables, these give way to the agents' flags, but not to a file of --config.
# The folder has to outlast the job, so that a node's next agent has its key and its spool.
export GPUFARM_STATE_DIR=${GPUFARM_STATE_DIR:-${XDG_STATE_HOME:-$HOME/.local/state}/gpufarm}
export GPUFARM_SHARE_STATE_DIR=true
export GPUFARM_IDLE_LIMIT=${GPUFARM_IDLE_LIMIT:-10m}

# Slurm numbers GPUs in this order, and CUDA by default does not.
export CUDA_DEVICE_ORDER=PCI_BUS_ID
# Slurm sets this anew on each node that has GPUs in the allocation. On the others it has to be
# empty, since unset means every GPU.
unset CUDA_VISIBLE_DEVICES
# shellcheck disable=SC2016 # each node expands it
on_node='CUDA_VISIBLE_DEVICES=${CUDA_VISIBLE_DEVICES-} GPUFARM_HOST=$SLURMD_NODENAME exec "$@"'

# The agents are independent: one that leaves, or fails, must not end the others.
exec srun --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 \
    --wait=0 --kill-on-bad-exit=0 --no-kill --cpu-bind=none --mpi=none --export=ALL --label \
    bash -c "$on_node" gpufarm-agent "$agent" "$@"
