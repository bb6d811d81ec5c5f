"""The engine of prepare, parse and extract: it plans, does, records and resumes their shards."""
