# @package _global_
# 3-D pose from one 2-D view, with and without widening. The report draws skeletons, which are
# images of the data: set thumbnails=false for a report that you will pass on.
dim: [2, 10]
metrics: [pose_error]
thumbnails: true
hydra:
  sweeper:
    params:
      dataset: cmu_walk,cmu_swordplay
      method: atlas,pca,local_pca,gaussian,nearest_point
      metric.pose_error.widen: true,false
