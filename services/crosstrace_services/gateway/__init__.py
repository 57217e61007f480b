"""The HTTP gateway. It accepts, lists and reports; the workers do everything else."""
