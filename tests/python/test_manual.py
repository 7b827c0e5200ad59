"""The examples in the manual run, and print what they say."""

import pytest
from support import check_examples


@pytest.mark.parametrize("page", ["python.md", "from-hmmlearn.md"])
def test_the_manual(page, tmp_path):
    check_examples(f"docs/{page}", tmp_path)
