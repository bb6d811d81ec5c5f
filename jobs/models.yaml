# Makes the weights that ship in rayem/pretrained, whose cards name the sources.
#   python -m treebank.join DATA TREES
#   mkdir START && git archive 77679f1:rayem/pretrained | tar -x -C START
#   rayem run jobs/models.yaml --set trees=TREES --set start=START --set out=DIR
# START holds the models of version 0.2.0, and the checksums refuse any others.
# `en` and `multi` come first. They learn from the trees that `large` has already written.
vars:
  trees:
  start:
  out:
  en_checksum: 37513ca4d0e96ce2
  checksum: e1f0005db7b541bd
steps:
  - each:
      model: [en, multi]
      part: [train, dev]
    steps:
      - prepare:
          inputs: $trees/$model/$part/texts.jsonl
          edus: $trees/$model/$part/trees/news.jsonl
          annotator: rules
          shard_mb: 0.5
          out: $out/$model-$part

  - prepare:
      inputs: $trees/en/train/trees/*.conllu
      out: $out/en-public
  - train:
      inputs: [$out/en-train, $out/en-public]
      gold: $trees/en/train/trees
      dev: $out/en-dev
      dev_gold: $trees/en/dev/trees
      from: $start/en@$en_checksum
      out: $out/en
      set:
        {epochs: 6, learning_rate: 0.003, batch_size: 8, piece_size: 8, shuffle_shards: 1000, dropout: 0.15,
         word_dropout: 0.1, layout_dropout: 0.15, syntax_dropout: 0.4, root_weight: 2}

  - prepare:
      inputs: [$trees/multi/train/trees/GUM_*, $trees/multi/train/trees/gcdt_*]
      annotator: rules
      out: $out/multi-public
  - train:
      inputs: [$out/multi-train, $out/multi-public]
      gold: $trees/multi/train/trees
      dev: $out/multi-dev
      dev_gold: $trees/multi/dev/trees
      from: $out/en
      out: $out/multi
      set:
        {word_vectors: "hf:FacebookAI/xlm-roberta-large", encoder_revision: c23d21b0620b635a76227c604d44e43a9f0ee389,
         word_rows: 131072, shortest_affix: 1, epochs: 2, learning_rate: 0.0015, encoder_rate: 3, batch_size: 8,
         piece_size: 8, shuffle_shards: 1000, dropout: 0.25, word_dropout: 0.2, layout_dropout: 0.15,
         syntax_dropout: 1, root_weight: 1}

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
