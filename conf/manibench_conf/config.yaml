defaults:
  # Optional, so that other methods and data sets still run if these plugins fail to load.
  - optional method: atlas
  - optional dataset: digits
  - _self_
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

dim: null                   # a number, auto (estimated) or a list; null is the data set's default
seed: 0                     # drives sampling, the splits and each method's random_state
metrics: default            # default, all, or a list of names
metric: {}                  # metric.<name>.<parameter>: a metric's own setting
embeddings: null            # a list of embeddings made elsewhere: files, or keys of an h5ad's obsm
out: reports/local          # the result store and its report

timeout: 900                # seconds for each fit, and for loading
memory_gb: null             # for each fit; null shares half of the machine's memory between jobs
threads: 1                  # for each fit

tune: false                 # try each method's default grid
grid: {}                    # grid.<method>.<parameter>: a list to choose from, or one value to fix
tune_dim: false             # choose among the values of dim too
select: validation          # validation, oracle (best on test), or a list of both
select_by: trustworthiness  # what tuning goes by on data without labels

published: false            # run the settings behind the data set's published figures
thumbnails: false           # store the images of image data, and draw them in the report

hydra:
  job:
    name: manibench
    chdir: false
  sweep:
    dir: ${out}/logs/${now:%Y-%m-%d_%H-%M-%S_%f}
    subdir: ${hydra.job.num}
