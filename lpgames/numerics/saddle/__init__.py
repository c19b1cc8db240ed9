"""Saddle points of ``x' A y`` over two sets of realisation plans."""
