import pytest

from claimwire_cli.readers.dates import iso_date
from claimwire_cli.readers.items import FormatError


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("2026-03-01T01:30:00+02:00", "2026-02-28T23:30:00Z"),
        ("Sun, 01 Mar 2026 10:00:00 EST", "2026-03-01T15:00:00Z"),
        ("2026/03/04", "2026-03-04"),
        ("4 March 2026", "2026-03-04"),
        ("25.03.2026", "2026-03-25"),
        ("March 2026", "2026-03"),
        ("2026", "2026"),
    ],
)
def test_dates_keep_their_instant_and_their_exactness(written, expected):
    assert iso_date(written) == expected


@pytest.mark.parametrize(
    ("written", "reason"),
    [("03/04/2026", "day first or month first"), ("soon", "not a date"), ("March 4", "not a date")],
)
def test_a_doubtful_date_is_not_guessed(written, reason):
    with pytest.raises(FormatError, match=reason):
        iso_date(written)
