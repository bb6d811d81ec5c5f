"""Planning, doing and recording the work of prepare and parse, shard by shard."""
