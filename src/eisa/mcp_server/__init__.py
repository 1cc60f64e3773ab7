"""`eisa mcp`: a robot for an outside agent, under the same contract as for anyone."""
