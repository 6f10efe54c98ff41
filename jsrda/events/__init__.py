"""Step vectors of a recording → events: where each action starts and ends."""
