# Makes a model like `large` from public sources. Its card, rayem/pretrained/large/README.md, names them.
#   rayem run jobs/large.yaml --set trees=TREES --set news=NEWS --set out=DIR
# TREES is one folder of training documents: GUM's as .conllu and binary .dis, the Russian GUM's as .rs3, and
# GCDT's as .dis. The job takes the 246 whose licences allow it.
# NEWS is unlabeled hard news and press releases, such as Wikinews.
vars:
  trees:
  news:
  out:
  encoder: FacebookAI/xlm-roberta-large
  revision: c23d21b0620b635a76227c604d44e43a9f0ee389
  device: cpu
steps:
  - prepare:
      inputs:
        - $trees/GUM_academic_*
        - $trees/GUM_court_*
        - $trees/GUM_speech_*
        - $trees/GUM_vlog_*
        - $trees/GUM_voyage_*
        - $trees/GUM_textbook_[!ae]*  # These two lines leave out alamo, artwork and evoethics.
        - $trees/GUM_textbook_[ae]n*
        - $trees/*_bio_*
        - $trees/*_interview_*
        - $trees/*_news_*
      annotator: rules
      out: $out/corpus
  - train:
      inputs: $out/corpus
      gold: $trees
      recipe: adapters
      trainer_device: $device
      out: $out/from-gold
      set: {encoder: "hf:$encoder", encoder_revision: $revision, epochs: 3}
  # The model labels the news itself, and learns from those trees.
  - train:
      inputs: [$out/corpus, $news]
      gold: $trees
      from: $out/from-gold
      teacher: $out/from-gold
      max_words: 30000
      trainer_device: $device
      out: $out/large
      set: {epochs: 1}
