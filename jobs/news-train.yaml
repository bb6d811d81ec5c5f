# A model from an archive in a bucket, and that archive's trees.
#   rayem submit jobs/news-train.yaml --address URL --set input=s3://BUCKET/news --set out=s3://BUCKET/rayem
vars:
  input:
  out:
cluster:
  workers: 2:64
steps:
  - prepare: {inputs: $input, out: $out/corpus, annotator: rules, dedupe: true}
  - train: {inputs: $out/corpus, out: $out/run, set: {shuffle_shards: 64, epoch_size: 400000}}
  - parse: {inputs: $input, model: $out/run, out: $out/trees, format: parquet, shard_mb: 8}
