"""The manual's relative links lead somewhere."""

import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
MANUAL = sorted(ROOT.glob("docs/**/*.md"))
PAGES = [README, ROOT / "CHANGELOG.md", ROOT / "reports/README.md", *MANUAL]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page):
    """The ids that GitHub gives a page's headings."""
    seen, found = Counter(), set()
    for heading in re.findall(r"^#+ +(.+?) *$", prose(page), re.M):
        words = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", heading).lower()
        slug = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        found.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
        seen[slug] += 1
    return found


def links(page):
    """Each relative link as it is written, with the file and the anchor that it names."""
    for link in re.findall(r"\]\(([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose(page))):
        parts = urlsplit(link)
        if not parts.scheme:
            target = page.parent / unquote(parts.path) if parts.path else page
            yield link, target.resolve(), unquote(parts.fragment)


def broken(page):
    return [
        link
        for link, target, anchor in links(page)
        if not target.exists()
        or (anchor and target.suffix == ".md" and anchor not in anchors(target))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_every_link_and_anchor_resolves(page):
    assert broken(page) == []


def test_a_missing_file_picture_or_anchor_is_found(tmp_path):
    (tmp_path / "b.md").write_text(
        "## `dim=auto`, and more\n## Twice\n## Twice\n```\n# Code\n```\n"
    )
    good = ["b.md#dimauto-and-more", "b.md#twice-1", "#top", ".", "https://example.org/c.md"]
    bad = ["c.md", "c.png", "b.md#code", "b.md#twice-2", "#twice"]
    text = " ".join(f"[`a`\nlink]({link})" for link in good + bad)
    (tmp_path / "a.md").write_text(f"# Top\n{text} `[code](d.md)`")
    assert broken(tmp_path / "a.md") == bad


def test_the_readme_lists_every_page():
    assert set(MANUAL) - {target for _, target, _ in links(README)} == set()


def test_the_tutorials_pictures_are_all_used_and_small():
    pictures = set(ROOT.glob("docs/tutorials/pictures/*"))
    used = {target for page in ROOT.glob("docs/tutorials/*.md") for _, target, _ in links(page)}
    assert pictures == {path for path in used if path.suffix == ".png"}
    assert max(path.stat().st_size for path in pictures) < 120_000
