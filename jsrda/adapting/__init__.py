"""Recordings of the same happenings by two cameras → a model for the second, without any labels."""
