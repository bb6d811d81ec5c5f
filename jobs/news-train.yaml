# A small model from an archive in a bucket, taught by `large`, and then that archive's trees.
#   rayem submit jobs/news-train.yaml --address URL --set input=s3://BUCKET/news --set out=s3://BUCKET/rayem
vars:
  input:
  out:
  teacher: large
  words: 20000000  # that the teacher labels
cluster:
  workers: 2:64
steps:
  - train: {inputs: $input, out: $out/run, teacher: $teacher, dedupe: true, max_words: $words, set: {shuffle_shards: 64}}
  - parse: {inputs: $input, model: $out/run, out: $out/trees, format: parquet, shard_mb: 8}
