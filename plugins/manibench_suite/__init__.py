"""Real data sets of many kinds: text, signals, tables, cells and a shape."""

from dataclasses import replace
from typing import Any

from manibench import Dataset, hookimpl
from manibench_suite.published import SURVEY, survey_figures
from manibench_suite.sources import download

_UCI = "UCI Machine Learning Repository"
_SCIKIT_FEATURE = "the copy in scikit-feature"
_MIXED_UNITS = {"standardize": True}


@hookimpl
def manibench_datasets() -> list[Dataset]:
    figures = survey_figures()
    return [replace(dataset, published=figures.get(dataset.name, ())) for dataset in _datasets()]


def _datasets() -> list[Dataset]:
    return [
        _survey("cnae9", "text", "1080 business descriptions as word counts; 9 sectors"),
        _survey("sms", "text", "835 text messages as word weights; spam or not"),
        _survey("hatespeech", "text", "3221 tweets as word weights; 3 classes, many repeats"),
        _survey("spambase", "text", "4601 emails as word frequencies; spam or not"),
        _survey("har", "signals", "735 windows of a phone's motion sensors; 6 activities"),
        _survey("epileptic", "signals", "5750 stretches of EEG; 5 conditions"),
        _survey("svhn", "images", "732 photographs of house numbers, 32×32", image_side=32),
        _survey("bank", "tables", "2059 calls to a bank's customers; 2 outcomes"),
        _survey("seismic", "tables", "646 shifts in a coal mine; hazardous or not"),
        _uci(
            "pendigits",
            "signals",
            "7494 pen strokes of the 10 digits, as 8 positions each",
            "Pen-Based Recognition of Handwritten Digits",
        ),
        _uci(
            "letter",
            "tables",
            "20,000 printed capitals, as 16 measures of shape; 26 letters",
            "Letter Recognition",
        ),
        _uci(
            "wifi",
            "signals",
            "2000 readings of 7 routers' signal strengths; 4 rooms",
            "Wireless Indoor Localization",
            dims=(2,),
        ),
        _uci(
            "land_cover",
            "signals",
            "10,545 satellite series of vegetation; 6 kinds of land",
            "Crowdsourced Mapping",
        ),
        _uci(
            "segmentation",
            "tables",
            "2310 patches of outdoor photographs, as 19 measures; 7 surfaces",
            "Statlog (Image Segmentation)",
            preparation=_MIXED_UNITS,
        ),
        _uci(
            "dry_bean",
            "tables",
            "13,611 beans, as 16 measures of size and shape; 7 varieties",
            "Dry Bean",
            preparation=_MIXED_UNITS,
        ),
        _in_scikit_learn("wine", "178 wines, as 13 chemical measures; 3 cultivars", "Wine"),
        _in_scikit_learn(
            "breast_cancer",
            "569 biopsies, as 30 measures of cell nuclei; malignant or benign",
            "Breast Cancer Wisconsin (Diagnostic)",
        ),
        _dataset(
            "isolet",
            "signals",
            "1560 spoken letters, as 617 features of sound; 26 letters",
            f"ISOLET, {_UCI}; {_SCIKIT_FEATURE}",
            "matlab",
            {"file": "Isolet.mat"},
        ),
        _dataset(
            "lymphoma",
            "biology",
            "96 tissue samples, as the expression of 4026 genes; 9 classes",
            f"Lymphoma; {_SCIKIT_FEATURE}",
            "matlab",
            {"file": "lymphoma.mat"},
        ),
        _dataset(
            "pbmc",
            "biology",
            "700 blood cells, as the expression of 765 genes; 10 types; needs the h5ad extra",
            "10x Genomics' 68k PBMC data, as reduced by scanpy",
            "cells",
            {"file": "10x_pbmc68k_reduced.h5ad"},
            arguments={"label": "bulk_labels"},
        ),
        _dataset(
            "mammoth",
            "shapes",
            "10,000 points of a 3-D scan of a mammoth's skeleton; no labels",
            "The sample in PAIR's Understanding UMAP; the copy in PaCMAP",
            "point_list",
            {"file": "mammoth_3d.json"},
            dims=(2,),
        ),
    ]


def _dataset(
    name: str,
    domain: str,
    summary: str,
    citation: str,
    loader: str,
    files: dict[str, str],
    **fields: Any,
) -> Dataset:
    """`files` are those of the loader's arguments that name a file to download."""
    return Dataset(
        name,
        f"manibench_suite.loaders:{loader}",
        domain=domain,
        summary=summary,
        citation=citation,
        downloads=[download(file) for file in files.values()],
        arguments=files | fields.pop("arguments", {}),
        dims=fields.pop("dims", (2, 10)),
        **fields,
    )


def _array_pair(name: str, domain: str, summary: str, citation: str, **fields: Any) -> Dataset:
    files = {"points": f"{name}_X.npy", "labels": f"{name}_y.npy"}
    return _dataset(name, domain, summary, citation, "array_pair", files, **fields)


def _survey(name: str, domain: str, summary: str, **arguments: Any) -> Dataset:
    citation = f"The sample, scaled to [0, 1], of {SURVEY}"
    return _array_pair(name, domain, summary, citation, arguments=arguments)


def _uci(name: str, domain: str, summary: str, title: str, **fields: Any) -> Dataset:
    citation = f"{title}, {_UCI}; the copy in hj-n/labeled-datasets"
    return _array_pair(name, domain, summary, citation, **fields)


def _in_scikit_learn(name: str, summary: str, title: str) -> Dataset:
    citation = f"{title}, {_UCI}; the copy in scikit-learn"
    fields = {"arguments": {"name": name}, "preparation": _MIXED_UNITS}
    return _dataset(
        name, "tables", f"{summary}; needs no download", citation, "scikit_learn", {}, **fields
    )
