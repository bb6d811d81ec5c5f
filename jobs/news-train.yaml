# The `guided` recipe on an archive in a bucket. A batch has 64 pieces, so up to 64 workers share each update.
# For a model that names relations and gains from more text, use teach.yaml.
#   rayem submit jobs/news-train.yaml --address URL --set input=s3://BUCKET/news --set out=s3://BUCKET/rayem
vars:
  input:
  out:
  annotator: stanza
cluster:
  workers: 2:64
steps:
  - prepare: {inputs: $input, out: $out/corpus, annotator: $annotator, dedupe: true}
  - train:
      inputs: $out/corpus
      out: $out/run
      recipe: guided
      set: {batch_size: 4096, piece_size: 64, shuffle_shards: 64, epoch_size: 400000}
