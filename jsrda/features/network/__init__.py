"""A frozen pretrained video model as a source."""
