"""Config, cache and scheduling: the only place that joins datasets, video, encoders, methods and protocols."""
