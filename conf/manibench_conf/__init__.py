"""Hydra configuration, installed as the package `manibench_conf`."""
