# The paper's experiment, for those who have RST-DT (LDC2002T07). Gold trees of 30 training
# documents choose the epoch. For the paper's word vectors, add --set vectors=glove.840B.300d.txt.
#   rayem run jobs/paper-rst-dt.yaml --set rst=rst_discourse_treebank/data/RSTtrees-WSJ-main-1.0
vars:
  rst:
  out: out/rst-dt
  annotator: stanza
steps:
  - prepare: {inputs: $rst/TRAINING, out: $out/train, annotator: $annotator}
  - prepare: {inputs: $rst/TEST, out: $out/test, annotator: $annotator}
  - train: {inputs: $out/train, out: $out/run, recipe: paper, dev_split: 30, dev_gold: $rst/TRAINING}
  - parse: {inputs: $out/test, baseline: RB2_RB_LB, out: $out/initial-trees}
  - parse: {inputs: $out/test, model: $out/run, out: $out/trees}
  - evaluate: {trees: $out/initial-trees, gold: $rst/TEST, label: RB2_RB_LB}
  - evaluate: {trees: $out/trees, gold: $rst/TEST, label: RB2_RB_LB + EM}
