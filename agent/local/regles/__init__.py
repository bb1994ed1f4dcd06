"""Second step: rules that each account for some spans, and together fill in a draft."""
