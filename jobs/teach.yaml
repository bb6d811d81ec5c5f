# `large` learns from your gold trees, and labels a sample of an archive on GPUs. A small model learns from that.
# jobs/bulk-parse.yaml with --set model=OUT/run then parses the whole archive on CPUs.
#   rayem submit jobs/teach.yaml --address URL --set input=s3://BUCKET/news \
#     --set trees=s3://BUCKET/treebank --set out=s3://BUCKET/rayem
vars:
  input:
  trees:
  out:
  from: large
  words: 100000000  # that the teacher labels
  device: cuda
cluster:
  workers: 2:32
  gpu_workers: 1:4
steps:
  - train: {inputs: $trees, out: $out/teacher, gold: $trees, from: $from, trainer_device: $device}
  - train:
      inputs: $input
      out: $out/student
      teacher: $out/teacher
      dedupe: true
      max_words: $words
      trainer_device: $device
      set: {epochs: 3, batch_size: 64, piece_size: 4}
  - train: {inputs: $trees, out: $out/run, gold: $trees, from: $out/student, set: {epochs: 2}}
