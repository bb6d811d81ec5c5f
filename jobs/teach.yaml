# A transformer learns from gold trees, and parses a sample of an archive on GPUs. A small model learns from those trees.
# jobs/bulk-parse.yaml with --set model=OUT/run then parses the whole archive on CPUs.
#   rayem submit jobs/teach.yaml --address URL --set input=s3://BUCKET/news \
#     --set trees=s3://BUCKET/treebank --set out=s3://BUCKET/rayem
vars:
  input:
  trees:
  out:
  lang: en
  model: FacebookAI/roberta-base  # For another language, take FacebookAI/xlm-roberta-base.
  documents: 200000
  device: cuda
cluster:
  workers: 2:32
  gpu_workers: 1:4
steps:
  - prepare: {inputs: $trees, out: $out/treebank, annotator: rules, lang: $lang}
  - train:
      inputs: $out/treebank
      out: $out/teacher
      gold: $trees
      recipe: transformer
      trainer_device: $device
      set: {encoder: "hf:$model"}
  - prepare: {inputs: $input, out: $out/sample, annotator: rules, lang: $lang, sample: $documents, dedupe: true}
  - train:
      inputs: $out/sample
      out: $out/student
      teacher: $out/teacher
      trainer_device: $device
      set: {epochs: 3, batch_size: 64, piece_size: 4, word_vectors: "hf:$model"}
  - train: {inputs: $out/treebank, out: $out/run, gold: $trees, from: $out/student, set: {epochs: 2}}
