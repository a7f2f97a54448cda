import pytest


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("forget city --before 2015-01-01 --before=2016-01-01", "--before"),
        ("import city a.csv --access-points a.csv --access-points b.csv", "--access-points"),
        ("forecast city --at 2015-10-17 --ap A --ap B", "--ap"),
        ("routes city --between A B --between A C", "--between"),
        ("routes city -k5 -k 6", "-k"),
        ("stats city -o a.csv --output b.csv", "--output"),
        ("recommend evaluate a b --alpha 1 --alpha 2", "--alpha"),
    ],
)
def test_a_second_value_never_silently_replaces_the_first(run, command, named):
    status, _, err = run(*command.split())
    assert status == 1 and f"{named} was given twice" in err


def test_a_role_takes_one_column(run, tmp_path):
    outcome = run("import", tmp_path / "city", "--column", "user=a", "--column", "user=b")
    assert "Two columns were chosen for user" in outcome.err


def test_the_same_value_again_and_options_that_repeat_are_taken(run, build):
    options = "--min-people 1 --min-people 1 --only hours=9-11 --only weekdays=sat"
    assert len(run("stats", build("ann A 10:00").path, *options.split()).rows) == 1
