import pytest


@pytest.fixture
def saved(tmp_path):
    """Return a function that saves text, byte for byte, and returns the file's path."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
