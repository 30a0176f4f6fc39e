"""The comparison engine. It knows no model and no R.

A `Case` is a `Method` with its inputs. A `Source` answers it with named quantities. `compare` holds one
`Answer` against another, quantity by quantity under the method's rules, and returns a `Check`.
"""

from eslparity.parity.case import Answer, Case, Method, Source, Values
from eslparity.parity.comparison import check, compare, compare_values, correct_digits, worst
from eslparity.parity.report import Check, Finding, Report, RInfo
from eslparity.parity.rules import Agreement, Close, Exact, Rule, Rules, TiedLabels, WithinErrorBars

__all__ = [
    "Agreement",
    "Answer",
    "Case",
    "Check",
    "Close",
    "Exact",
    "Finding",
    "Method",
    "RInfo",
    "Report",
    "Rule",
    "Rules",
    "Source",
    "TiedLabels",
    "Values",
    "WithinErrorBars",
    "check",
    "compare",
    "compare_values",
    "correct_digits",
    "worst",
]
