import os

import numpy as np


def spread(data, output):
    return float(output.embedding.std())


def first_cell(data, output):
    return float(output.embedding[0, 0])


def crashing(data, output):
    os._exit(9)


def misplacement(data, output):
    return float(np.abs(output.embedding - data.X[:, :2]).mean())


def moment(data, output, power):
    return float((output.embedding**power).mean())
