from tests.experiment.samples import in_an_empty_folder  # noqa: F401
