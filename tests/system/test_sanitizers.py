import pytest

from support.programs import BUILD, SANITIZED, run


@pytest.mark.skipif(not SANITIZED, reason="this build has no sanitizers")
@pytest.mark.parametrize(
    "fault, words",
    [
        ("overrun", "heap-buffer-overflow"),
        ("overflow", "runtime error"),
        ("leak", "detected memory leaks"),
    ],
)
def test_a_report_reaches_the_tests(sanitizer_reports, fault, words):
    run(BUILD / "tests" / "faulty", fault, status=None)
    assert words in sanitizer_reports()
