# How much the start decides: each initialiser alone, then after the paper's EM with three seeds.
#   rayem run jobs/paper-sweep.yaml --set train=TRAIN --set test=TEST --set gold=TEST_TREES
vars:
  train:
  test:
  gold:
  out: out/sweep
steps:
  - prepare: {inputs: $train, out: $out/train}
  - prepare: {inputs: $test, out: $out/test}
  - each:
      init: [X_X_BU, X_X_TD, X_X_RB, X_X_LB, RB_X_RB, RB_RB_RB, RB_RB_LB, RB2_RB_RB, RB2_RB_LB]
    steps:
      - parse: {inputs: $out/test, baseline: $init, out: $out/$init/trees}
      - evaluate: {trees: $out/$init/trees, gold: $gold, label: $init}
      - each:
          seed: [0, 1, 2]
        steps:
          - train: {inputs: $out/train, out: $out/$init/run-$seed, recipe: paper, set: {init: $init, seed: $seed}}
          - parse: {inputs: $out/test, model: $out/$init/run-$seed, out: $out/$init/trees-$seed}
          - evaluate: {trees: $out/$init/trees-$seed, gold: $gold, label: $init + EM}
