"""Level 1: the language front end, from a sentence to goal predicates, and the permissions of those who command."""
