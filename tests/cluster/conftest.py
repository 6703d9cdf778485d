import pytest
from machines import S3

from subaspect import storage


@pytest.fixture(scope="module")
def s3(tmp_path_factory, private_home):
    """SeaweedFS with a bucket `news`. This process, and the clusters that start after it, have its keys."""
    server = S3(tmp_path_factory.mktemp("s3"))
    server.start()
    with pytest.MonkeyPatch.context() as patch:
        for name, value in server.variables.items():
            patch.setenv(name, value)
        storage._s3.cache_clear()
        yield server
    storage._s3.cache_clear()
    server.server.vanish()
