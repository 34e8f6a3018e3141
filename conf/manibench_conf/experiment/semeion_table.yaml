# @package _global_
# The supplement's Table 2: Semeion at d = 1 to 50, each method at the paper's settings.
published: true
grid:
  atlas:
    graph: symmetric
hydra:
  sweeper:
    params:
      method: atlas,smce,ltsa,lle,pca,none
      dataset: semeion
