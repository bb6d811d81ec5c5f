"""The manual's generated page is current, and its links lead somewhere."""

import re

import pytest

from docs import reference
from tests.conftest import ROOT

FOLDERS = ("", "docs/", "benchmarks/", "treebank/", "rayem/pretrained/*/")
PAGES = sorted(page for folder in FOLDERS for page in ROOT.glob(f"{folder}*.md"))
CODE = re.compile(r"^ *```.*?^ *```", re.M | re.S)


def prose(page):
    return CODE.sub("", page.read_text())


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_reference_is_current():
    assert reference.PAGE.read_text() == reference.page(), "Run python -m docs.reference"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^) ]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []
