# Every step once, on the sample corpus. Try it first on a new cluster.
#   rayem run jobs/smoke.yaml
vars:
  out: out/smoke
steps:
  - prepare: {inputs: $sample/train.jsonl, out: $out/corpus, annotator: rules}
  - train: {inputs: $out/corpus, out: $out/run, teacher: en, set: {epochs: 2}}
  - parse: {inputs: $sample/dev.jsonl, edus: $sample/dev-trees.jsonl, model: $out/run, out: $out/trees}
  - evaluate: {trees: $out/trees, gold: $sample/dev-trees.jsonl, label: default}
