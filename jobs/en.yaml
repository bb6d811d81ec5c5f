# Makes `en`, the English model in the package. Its card, rayem/pretrained/en/README.md, has the sources.
#   rayem run jobs/en.yaml --set gum=GUM --set text=TEXT --set out=DIR
# GUM holds conllu/ and dis/ for the training documents whose licences allow it, and TEXT unlabeled English.
vars:
  gum:
  text:
  out:
steps:
  - prepare: {inputs: $gum/conllu, out: $out/gum}
  - train:
      inputs: $out/gum
      out: $out/teacher
      recipe: transformer
      gold: $gum/dis
      checkpoint-seconds: 900
      set: {frozen_layers: 2, epochs: 6, encoder_rate: 0.06, bfloat16: true, syntax_dropout: 1, layout_dropout: 0}
  - prepare: {inputs: $text/wikipedia.jsonl.gz, out: $out/wikipedia, annotator: rules, shard_mb: 0.13}
  - prepare:
      inputs: [$text/wikinews.jsonl.gz, $text/onestop.jsonl.gz, $text/oanc.jsonl.gz]
      out: $out/other-text
      annotator: rules
      shard_mb: 0.13
  - train:
      inputs: [$out/wikipedia, $out/other-text]
      out: $out/student
      teacher: $out/teacher
      set:
        {epochs: 4, batch_size: 4, shuffle_shards: 64, dropout: 0.1, word_dropout: 0.04, word_vectors: "hf:FacebookAI/roberta-base"}
  - train:
      inputs: $out/gum
      out: $out/en
      from: $out/student
      gold: $gum/dis
      set: {epochs: 10, learning_rate: 0.002, encoder_rate: 0.1, dropout: 0.35, syntax_dropout: 0.4}
