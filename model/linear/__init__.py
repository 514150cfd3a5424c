"""Logistic regressions over the words of tips, shared by the quality and stance models."""
