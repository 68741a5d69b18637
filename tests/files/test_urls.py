import pytest

from kbkit.files.urls import without_credentials


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("https://ann:pw@example.org:8/a?b=1", "https://example.org:8/a?b=1"),
        ("https://token@example.org", "https://example.org"),
        ("http://ann:p@s@[::1]:80/", "http://[::1]:80/"),
        ("http://ann:p/s#s@example.org/a", "http://example.org/a"),
        ("searxng:http://ann:pw@example.org", "searxng:http://example.org"),
        ("https://example.org/a?api_key=k&q=tea&Token=t#top", "https://example.org/a?q=tea#top"),
        ("https://example.org/a?X-Amz-Signature=s", "https://example.org/a"),
        ("From ftp://a:b@one.example to s3://c:d@two", "From ftp://one.example to s3://two"),
    ],
)
def test_credentials_are_removed(given, shown):
    assert without_credentials(given) == shown


@pytest.mark.parametrize(
    "text",
    [
        "https://example.org:8080/@ann?monkey=1&author=a@example.org",
        "https://example.org/a?",
        "Write to ann@example.org, key=1",
    ],
)
def test_other_text_is_kept(text):
    assert without_credentials(text) == text
