"""Who handed in what: from the paths of the command line to each student's scripts, and what those may read."""
