"""Everything that is checked: methods, cases, closed forms, laws and published claims."""
