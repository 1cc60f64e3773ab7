"""Generated awkward tasks, on which the one requirement is that no reported success is false."""
