"""Level 3: the contract between a compiler and an executor. Section numbers are those of EISA v0.1.0."""
