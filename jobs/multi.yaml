# Makes `multi`, the package's model for German, Spanish, French, Russian and Chinese. Its card,
# rayem/pretrained/multi/README.md, has the sources.
#   rayem run jobs/multi.yaml --set trees=TREES --set text=TEXT --set out=DIR
# TREES holds train/ and dev/, with Russian and Chinese trees whose licences allow it.
# TEXT is unlabeled text in the five languages.
vars:
  trees:
  text:
  out:
  teacher: large
  words: 3000000  # that the teacher labels
steps:
  - train:
      inputs: [$text, $trees/train]
      gold: $trees/train
      dev: $trees/dev
      dev_gold: $trees/dev
      teacher: $teacher
      from: en
      max_words: $words
      out: $out/multi
      set:
        {word_vectors: "hf:FacebookAI/xlm-roberta-large", encoder_revision: c23d21b0620b635a76227c604d44e43a9f0ee389,
         epochs: 4, batch_size: 2, piece_size: 2, shuffle_shards: 64, learning_rate: 0.002, encoder_rate: 1.5,
         dropout: 0.3, word_dropout: 0.15, root_weight: 1, syntax_dropout: 1}
