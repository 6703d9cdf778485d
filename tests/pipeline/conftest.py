import json

import pytest


@pytest.fixture
def write_rows():
    def write(file, rows):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return file

    return write
