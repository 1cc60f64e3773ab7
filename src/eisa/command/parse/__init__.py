"""From a sentence to its clauses."""
