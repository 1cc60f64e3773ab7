"""Two arms as one joint group, for an object that both hands hold."""
