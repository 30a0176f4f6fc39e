"""The tally of the differential cases."""

from collections import Counter, defaultdict


def pytest_terminal_summary(terminalreporter):
    tallies = defaultdict(Counter)
    for report in terminalreporter.getreports("passed") + terminalreporter.getreports("failed"):
        for name, tally in report.user_properties:
            if name.startswith("differential "):
                tallies[name] += Counter(tally)
                tallies["differential, in all"] += Counter(tally)
    for name, tally in sorted(tallies.items()):
        counts = ", ".join(f"{count} {outcome}" for outcome, count in sorted(tally.items()))
        terminalreporter.write_line(f"{name}: {tally.total()} cases: {counts}")
