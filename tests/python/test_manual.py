"""The examples in the manual run, and print what they say."""

import pytest
from support import ROOT, check_examples

WITH_THEIR_EXTRAS = {"dask.md", "pytorch.md"}  # test_dask.py and test_torch.py run these.
PAGES = [
    page
    for page in sorted(ROOT.glob("docs/*.md"))
    if "```python" in page.read_text() and page.name not in WITH_THEIR_EXTRAS
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual(page, tmp_path):
    check_examples(page, tmp_path)
