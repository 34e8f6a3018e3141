# @package _global_
# The supplement's Figures 1 and 5: faces in three dimensions. Add thumbnails=true to see them.
dim: 3
hydra:
  sweeper:
    params:
      dataset: frey_faces,isomap_faces
      method: atlas,isomap,ltsa,hessian_lle,lle,laplacian,pca
