"""An episode in words: a true wording of its task, chosen by its seed, and a text for each of its steps."""
