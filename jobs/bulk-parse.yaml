# Parse an archive. Run it again tomorrow, and it parses only the new files.
#   rayem submit jobs/bulk-parse.yaml --address URL --set input=s3://BUCKET/news --set out=s3://BUCKET/trees
vars:
  input:
  model: ""  # Each language gets its own. Or name one: large, or a run in the bucket.
  out:
cluster:
  workers: 1:1000
steps:
  - parse: {inputs: $input, model: $model, out: $out, format: parquet, shard_mb: 2}
