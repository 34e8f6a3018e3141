"""Where each file comes from: a copy of the database, at a fixed commit."""

from manibench import Download

SKELETON = "02.asf"

_FOLDER = (
    "https://raw.githubusercontent.com/cyun9601/CMU-MOCAP-Data/"
    "2bedcd3b002488f7053d2b8c42690beddbf6620a/data/CMU/asfamc/subjects/02"
)
_SHA256 = {
    "02.asf": "c9f5ff45b4437b279f58b95dacf017afd3135373096274df69436a9354d796cf",
    "02_01.amc": "1503c481f4726e640c77888f0c841dd3be0694684bcd32296cf53685c6fc1492",
    "02_02.amc": "2ece9e0c7791c5c0fef5a951eccfe7e985caeb734667b1d1ea089cfedffd8a6e",
    "02_07.amc": "6171216b0bd691843096798431a5f201b9d1340503cf89ce20180b6143597cd8",
    "02_08.amc": "cbf08bb1aeba0487330b0096adb634170f6ddc617c19349b8954a99904a19634",
    "02_09.amc": "a217c49c4d3e834b9a7da1ccaffb12f0b8aeed9b7c90c114b365e5f3d265a6df",
}


def download(name: str) -> Download:
    """The file of this name."""
    return Download(name, {f"{_FOLDER}/{name}": _SHA256[name]})
