"""Where each data file comes from."""

from manibench import Download

_GITHUB = "https://raw.githubusercontent.com"

SEMEION = Download(
    "semeion.data",
    {
        "https://archive.ics.uci.edu/ml/machine-learning-databases/semeion/semeion.data": (
            "f43228ae3da5ea6a3c95069d53450b86166770e3b719dcc333182128fe08d4b1"
        ),
        f"{_GITHUB}/felipeb-oliveira/Neural-Network-C-/eb41e989e1004b49ca315ed7ad29b5c4321e9c90"
        "/semeion.data": "404458e3a2c6dbe23e813a342d0bb643ff8c6ae6a4ecd6466591f1ac35f70cc3",
    },
)
FREY_FACES = Download(
    "frey_rawface.mat",
    {
        f"{_GITHUB}/tauhidstanford/GSE/0ebdc1622e4aa572ed3d9910aaf51bd76e89b40a"
        "/frey_rawface.mat": "265a83a23adb081755cd3de375509828e690324d1d60f076b8ecebc840d59c64",
    },
)
ISOMAP_FACES = Download(
    "face_1024.mat",
    {
        f"{_GITHUB}/chunchentu/smogllim/14d95b576a5737ebfccc99dda396ad6d62952dd4/gen_sim_data"
        "/face_1024.mat": "f375b7b3a46afea330157bee5811298efb58a24eece870de9a9b154367a9e96f",
    },
)
YALE_B = Download(
    "YaleB_32x32.mat",
    {
        f"{_GITHUB}/en-casa/ece759-project/7a56550d9f06b0d1a7d33c93e33c4d6ed1dc3517/code/YaleB/data"
        "/YaleB_32x32.mat": "3fbbda4eb781b9bb28025189677b6727706e114eb0215bbfd718f1f4fcb54b99",
    },
)
COIL20 = Download(
    "COIL20.mat",
    {
        f"{_GITHUB}/jundongl/scikit-feature/48cffad4e88ff4b9d2f1c7baffb314d1b3303792/skfeature/data"
        "/COIL20.mat": "4595ebdda07f47b0eb014fcfaddc22b452f9aed9c1d9261a0d5bc336c1ee1344",
    },
)


def _fashion(name: str, md5: str, unzipped: str) -> Download:
    # Its authors publish MD5s. Debian's package holds the same content, compressed again.
    folders = (
        f"{_GITHUB}/zalandoresearch/fashion-mnist/master/data/fashion",
        "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com",
    )
    return Download(name, {f"{folder}/{name}": f"md5:{md5}" for folder in folders}, unzipped)


FASHION_IMAGES = (
    _fashion(
        "train-images-idx3-ubyte.gz",
        "8d4fb7e6c68d591d4c3dfef9ec88bf0d",
        "c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888",
    ),
    _fashion(
        "t10k-images-idx3-ubyte.gz",
        "bef4ecab320f06d8554ea6380940ec79",
        "5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b",
    ),
)
FASHION_LABELS = (
    _fashion(
        "train-labels-idx1-ubyte.gz",
        "25c81989df183df01b3e8a0aad5dffbe",
        "bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9",
    ),
    _fashion(
        "t10k-labels-idx1-ubyte.gz",
        "bb300cfdad3c16e7a12a480ee83cd310",
        "0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34",
    ),
)
