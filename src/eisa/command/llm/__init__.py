"""Goals from a language model, in place of the grammar."""
