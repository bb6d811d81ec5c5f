# Makes the weights that ship in rayem/pretrained/large, whose card names the sources.
#   python -m treebank.join DATA TREES
#   mkdir START && git archive 77679f1:rayem/pretrained | tar -x -C START
#   rayem run jobs/models.yaml --set trees=TREES --set start=START --set out=DIR
# START holds the models of version 0.2.0, and the checksum refuses any other.
vars:
  trees:
  start:
  out:
  checksum: e1f0005db7b541bd
steps:
  - prepare:
      inputs: [$trees/train/trees/GUM_*, $trees/train/trees/gcdt_*]
      annotator: rules
      out: $out/public
  - each:
      part: [train, dev]
    steps:
      - prepare:
          inputs: $trees/$part/texts.jsonl
          edus: $trees/$part/trees/news.jsonl
          annotator: rules
          shard_mb: 0.1
          out: $out/$part
  - train:
      inputs: [$out/public, $out/train]
      gold: $trees/train/trees
      dev: $out/dev
      dev_gold: $trees/dev/trees
      from: $start/large@$checksum
      out: $out/large
      set:
        {new_heads: true, epochs: 6, learning_rate: 0.002, batch_size: 4, piece_size: 4, shuffle_shards: 1000,
         max_training_edus: 1000, dropout: 0.4, temperature: 1.7}
