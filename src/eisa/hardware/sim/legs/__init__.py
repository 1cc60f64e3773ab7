"""The gaits of a simulated robot. They run below the executor, and keep it on its feet with no command."""
