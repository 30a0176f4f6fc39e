"""The report of `eslparity check`: for the terminal, as a page and as a table."""

import csv
import io
import textwrap

from rich.console import Console
from rich.text import Text

from eslparity.check.flags import count
from eslparity.check.report import ScriptResult, ScriptsReport, SiteCheck
from eslparity.parity import Finding
from eslparity.render.text import printable

_STYLES = {"mistake": "bold red", "error": "bold magenta", "note": "yellow"}
_FORMULA_STARTS = ("=", "+", "-", "@")
_INDENT = "    "


def verdict(report: ScriptsReport) -> str:
    total = report.total
    mismatches = f"{total('mismatches')} R/Python mismatch{'es' * (total('mismatches') != 1)}"
    counts = [count(total("mistakes"), "mistake"), count(total("errors"), "script error"), mismatches]
    return f"{count(len(report.scripts), 'script')}: {', '.join(counts)}, {count(total('notes'), 'note')}."


def coverage(report: ScriptsReport) -> str:
    total = report.total
    silenced = f" {count(total('silenced'), 'finding')} silenced." if total("silenced") else ""
    if not total("sites_checked"):
        return f"No model was recomputed, so this is not a pass.{silenced}"
    return (
        f"Recomputed {total('sites_checked'):,} of {count(len(report.checks), 'call site')}"
        f" ({total('calls_checked'):,} of {count(total('calls_seen'), 'call')}).{silenced}"
    )


def cause_of(finding: Finding) -> str:
    return finding.message.removesuffix(finding.effect).strip()


def show(report: ScriptsReport, console: Console) -> None:
    def say(text: str, style: str = "", indent: str = _INDENT) -> None:
        for line in textwrap.wrap(printable(text), console.width, initial_indent=indent, subsequent_indent=indent):
            console.print(Text(line, style), soft_wrap=True)

    def head(at: Finding | SiteCheck, code: str, kind: str, style: str) -> None:
        place = printable(":".join(str(part) for part in (at.file, _cell(at), at.line) if part))
        console.print(Text.assemble((place, "bold"), " ", (f"{code} ({kind})", style)), soft_wrap=True)

    for script in report.scripts:
        for finding in script.findings:
            head(finding, finding.code, finding.severity, _STYLES[finding.severity])
            if finding.source:
                console.print(Text(f"{_INDENT}| {printable(finding.source)}", "cyan"), soft_wrap=True)
            say(cause_of(finding))
            say(finding.effect and f"Effect: {finding.effect}")
            say(finding.fix and f"Fix: {finding.fix}")
            console.print()
        for check in script.checks:
            if check.status != "pass":
                head(check, check.function, outcome_of(check), "bold red" if check.failed else "dim")
                say(check.message.removeprefix("not checked: "))
                console.print()
    if len(report.scripts) > 1:
        for script in report.scripts:
            style = "green" if script.status == "ok" else _STYLES.get(script.status, "yellow")
            console.print(Text.assemble((f"{script.status:16}", style), printable(script.file)), soft_wrap=True)
        console.print()
    say(verdict(report), "bold green" if report.ok else "bold red", "")
    say(coverage(report), indent="")


def _cell(at: object) -> str:
    cell = getattr(at, "cell", None)
    return f"cell {cell}" if cell else ""


def outcome_of(check: SiteCheck) -> str:
    return {"pass": "agrees", "excused": "no single answer", "skipped": "not checked"}.get(check.status, "mismatch")


def page(report: ScriptsReport) -> str:
    from eslparity.render.html import render_page

    return render_page(
        "check.html",
        report=report,
        verdict=verdict(report),
        coverage=coverage(report),
        cause_of=cause_of,
        outcome_of=outcome_of,
    )


def table(report: ScriptsReport) -> str:
    rows = [_row(script) for script in report.scripts]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _row(script: ScriptResult) -> dict[str, object]:
    def listed(findings: list[Finding]) -> str:
        return "; ".join(f"{each.code} (line {each.line})" if each.line else each.code for each in findings)

    file = printable(script.file)
    return script.summary() | {
        # A spreadsheet would run a name that starts as a formula does.
        "file": f"./{file}" if file.lstrip().startswith(_FORMULA_STARTS) else file,
        "mistake_list": listed(script.of_severity("mistake")),
        "error_list": listed(script.of_severity("error")),
        "mismatch_list": "; ".join(f"{check.function} (line {check.line})" for check in script.mismatches),
        "note_list": listed(script.of_severity("note")),
    }
