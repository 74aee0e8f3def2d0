"""Matplotlib figures of results. No pyplot state is used."""
