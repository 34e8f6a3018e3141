# @package _global_
# How each method's unrolling of a sheet suffers from noise, and from having fewer points.
metrics: [truth_r2, procrustes, trustworthiness]
hydra:
  sweeper:
    params:
      dataset: swiss_roll
      dataset.noise: 0,0.25,0.5,0.75,1
      dataset.n_samples: 500,1000,2000
      seed: 0,1,2
      method: atlas,isomap,lle,ltsa,hessian_lle,laplacian,diffusion_map,pca
