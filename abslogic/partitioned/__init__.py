"""Tables in shards: read in batches under a memory budget, here or on the workers of a cluster."""
