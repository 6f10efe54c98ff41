"""Sources: a clip → rows, each with its time."""
