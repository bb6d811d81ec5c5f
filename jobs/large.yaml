# Trains adapters as those of `large` were trained. Its card, rayem/pretrained/large/README.md, has the sources, and
# the steps of its training that this job lacks.
#   rayem run jobs/large.yaml --set trees=TREES --set out=DIR
# TREES holds the gold trees whose licences allow it: GUM's, the Russian GUM's and GCDT's.
vars:
  trees:
  out:
  encoder: FacebookAI/xlm-roberta-large
  revision: c23d21b0620b635a76227c604d44e43a9f0ee389
  device: cpu
steps:
  - train:
      inputs: $trees
      out: $out/large
      gold: $trees
      recipe: adapters
      trainer_device: $device
      set: {encoder: "hf:$encoder", encoder_revision: $revision, epochs: 4}
