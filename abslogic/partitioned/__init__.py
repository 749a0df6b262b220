"""Tables in parts, read under a memory budget by a thread pool or by the workers of Dask."""
