"""Jobs on local processes or Dask."""
