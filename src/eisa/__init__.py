"""Write a robot task once, run it on any robot, and get measured proof of what happened."""
