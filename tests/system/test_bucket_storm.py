"""A short run of `./dev kill-guard`."""

from bucket_storm import run_storm


def test_lost_events_overwrites_and_kills_leave_every_version_with_its_tag(folder):
    done, wrong = run_storm(folder, objects=100, seed=1, kills=2)
    assert wrong == [] and done["events dropped"] > 0
