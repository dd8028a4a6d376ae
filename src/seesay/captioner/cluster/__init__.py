"""`describe --ray`: the same descriptions from many processes or machines."""
