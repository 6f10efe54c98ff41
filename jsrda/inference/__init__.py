"""The saved model: clips and windows → answers."""
