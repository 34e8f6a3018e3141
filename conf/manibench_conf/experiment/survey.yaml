# @package _global_
# Our figures beside those of Espadoto et al.'s survey, on its nine data sets and at its k.
dim: 2
metrics: [trustworthiness, continuity, shepard]
metric:
  trustworthiness: {n_neighbors: 7, ties: mean}
  continuity: {n_neighbors: 7, ties: mean}
hydra:
  sweeper:
    params:
      dataset: bank,cnae9,epileptic,har,hatespeech,seismic,sms,spambase,svhn
      method: pca,isomap,lle,ltsa,laplacian,kernel_pca,fast_ica,random_projection,tsne
