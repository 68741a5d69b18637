"""Running work: compiled kernels, and tasks on a pool of processes."""
