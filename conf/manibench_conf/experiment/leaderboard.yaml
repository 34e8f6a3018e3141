# @package _global_
# Every method on every data set, with nothing tuned.
hydra:
  sweeper:
    params:
      dataset: glob(*)
      method: glob(*)
