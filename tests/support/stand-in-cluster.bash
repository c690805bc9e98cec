#!/usr/bin/env bash
# For the docs' commands: stands in for the program under whose name it is run, and starts all work here and now.
set -euo pipefail
case ${0##*/} in
  sbatch)
    for word; do
      case $word in
        --array=*) tasks=${word#*=} ;;
        --wrap=*) command=${word#*=} ;;
      esac
    done
    for task in ${tasks//,/ }; do SLURM_ARRAY_TASK_ID=$task sh -c "$command" >&2; done
    echo 1
    ;;
  salloc | srun | docker)
    while [[ $1 != sh && $1 != tdscope-cli ]]; do shift; done
    exec "$@"
    ;;
esac
