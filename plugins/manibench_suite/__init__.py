"""The wider suite: real data sets of many kinds."""
