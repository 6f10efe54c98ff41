"""The constants of improved dense trajectories (Wang and Schmid, 2013) that several stages share."""

TRAJECTORY_FRAMES = 16
STEPS = TRAJECTORY_FRAMES - 1
GRID_PITCH = 5
CORNER_QUALITY = 0.001
MOST_LEVELS = 8
PATCH = 32
SPACE_CELLS = 4
TIME_CELLS = 3
BINS = 8
LARGEST_RELATIVE = 0.999
