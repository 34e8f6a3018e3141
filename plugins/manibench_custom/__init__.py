"""Declares `method=custom`, which runs an estimator that is in no plugin."""

import manibench


@manibench.hookimpl
def manibench_methods() -> list[manibench.Method]:
    return [
        manibench.Method(
            name="custom",
            estimator=manibench.REQUIRED,
            summary="Any class with fit_transform: method.estimator=module:Class",
        )
    ]
