"""Simulated users and metrics, through the public API."""
