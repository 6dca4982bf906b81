"""Bundles: fitted pipelines for a chosen vocabulary, in one file that needs no corpus."""

from sklearn_compdist.bundle._bundle import load_bundle, save_bundle

__all__ = ["load_bundle", "save_bundle"]
