"""The demo: a head that is built in code, its line and its stage."""
