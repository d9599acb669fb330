"""Builds and checks the offline bundle and the ARM wheels. Not part of the installed package."""
