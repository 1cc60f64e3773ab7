"""The stages of the search. Each yields the ways to do one step of a task from a scene state."""
