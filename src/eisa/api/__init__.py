"""Wires the levels together and drives them. Its public names are those of the package `eisa`."""
