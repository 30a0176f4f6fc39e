"""The comparison engine. It knows no model and no R.

A `Case` is a `Method` with its inputs. A `Source` answers it with named quantities. `compare` holds one
`Answer` against another, quantity by quantity under the method's comparisons, and returns a `Check`.
"""

from eslparity.parity.case import Answer, Case, Method, Source, Values
from eslparity.parity.comparisons import Agreement, Close, Comparison, Comparisons, Exact, TiedLabels, WithinErrorBars
from eslparity.parity.engine import check, compare, compare_values, correct_digits, worst
from eslparity.report import Check, Finding, Report, RInfo

__all__ = [
    "Agreement",
    "Answer",
    "Case",
    "Check",
    "Close",
    "Comparison",
    "Comparisons",
    "Exact",
    "Finding",
    "Method",
    "RInfo",
    "Report",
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
