"""Training by Viterbi EM. `run.py` is the way in, and the modules follow the method.

| Stage | Modules |
|---|---|
| What the user asked for | `request`, `recipes`, `inputs` |
| The plan, worked out once | `plan`, `planning`, `sampling`, `counting`, `start`, `forecast` |
| Each epoch | `loop`, which has four steps: |
| 1. Label | `e_step`, `teachers`, `given_trees`, `initial_trees` |
| 2. Fit | `m_step`, `schedule`, `trainer`, `optimiser` |
| 3. Validate | `validation`, `dev` |
| 4. Keep | `checkpoints`, `report` |
"""
