# Annotate a sample once, learn from it, and parse the whole archive with no Stanza or spaCy.
#   rayem submit jobs/parser-free.yaml --address URL --set input=s3://BUCKET/news --set out=s3://BUCKET/rayem
vars:
  input:
  out:
  annotator: stanza
  documents: 10000
cluster:
  workers: 1:1000
steps:
  - prepare: {inputs: $input, out: $out/sample, annotator: $annotator, sample: $documents, dedupe: true}
  - train: {inputs: $out/sample, out: $out/run, recipe: parser-free}
  - parse: {inputs: $input, model: $out/run, out: $out/trees, format: parquet, shard_mb: 8}
