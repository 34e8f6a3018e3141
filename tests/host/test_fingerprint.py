from manibench.run import fingerprint


def test_a_plugins_drawing_code_counts_only_where_other_code_imports_it(tmp_path, monkeypatch):
    (package := tmp_path / "painter").mkdir()
    for name in ("__init__", "method", "named_in_a_string", "drawing"):
        (package / f"{name}.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)

    def changes(name, text):
        digests = []
        for content in ((package / name).read_text(), text):
            (package / name).write_text(content)
            fingerprint.forget()
            unused = frozenset({"painter.drawing"})
            digests.append(fingerprint.fingerprint("painter", "painter", unused=unused).digest)
        return digests[0] != digests[1]

    assert not changes("drawing.py", "SIZE = 1")
    assert changes("named_in_a_string.py", "SIZE = 1")
    assert changes("method.py", "from painter.drawing import SIZE")
    assert changes("drawing.py", "SIZE = 2")
