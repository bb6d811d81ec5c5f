# Trains the English model of the package further, as its weights were last trained. Its card,
# rayem/pretrained/en/README.md, has the sources.
#   rayem run jobs/en.yaml --set gum=GUM --set text=TEXT --set out=DIR
# GUM holds train/ and dev/, each with conllu/ and dis/, for documents whose licences allow it.
# TEXT is unlabeled English, at least half of it news, opinion and press releases.
vars:
  gum:
  text:
  out:
  teacher: large
  words: 4000000  # that the teacher labels
steps:
  - train:
      inputs: [$text, $gum/train/conllu]
      gold: $gum/train/dis
      dev: $gum/dev/conllu
      dev_gold: $gum/dev/dis
      teacher: $teacher
      from: en
      max_words: $words
      out: $out/en
      set:
        {epochs: 4, batch_size: 2, piece_size: 2, shuffle_shards: 64, learning_rate: 0.002,
         dropout: 0.25, word_dropout: 0.1, root_weight: 2, syntax_dropout: 0.4}
