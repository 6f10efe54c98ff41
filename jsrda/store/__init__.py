"""HDF5 files, the cache, fingerprints, format versions and migrations."""
