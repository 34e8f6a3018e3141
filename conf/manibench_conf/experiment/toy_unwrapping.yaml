# @package _global_
# The supplement's Figures 2 to 4. As there, each method gets the best of its grid.
metrics: [procrustes, truth_r2]
tune: true
select: oracle
select_by: procrustes
dataset:
  noise: ${_noise.${_level}.${dataset._plugin_}}
_level: clean
_noise:
  clean: {swiss_roll: 0.0, swiss_hole: 0.0, gaussian_peak: 0.0, twin_peaks: 0.0}
  noisy: {swiss_roll: 0.3, swiss_hole: 0.5, gaussian_peak: 0.08, twin_peaks: 0.04}
defaults:
  - override /dataset: swiss_roll
  - _self_
hydra:
  sweeper:
    params:
      dataset: swiss_roll,swiss_hole,gaussian_peak,twin_peaks
      _level: clean,noisy
      seed: 0,1,2,3,4
      method: atlas,isomap,ltsa,hessian_lle,lle,laplacian,pca
