"""The process that embeds R. Under the private Python it has only rpy2 and the standard library."""
