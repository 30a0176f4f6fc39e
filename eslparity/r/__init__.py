"""Finding and installing R, and talking to it in a worker process."""
