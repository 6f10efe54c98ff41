"""Plans the folds, runs the stages, and fits models."""
