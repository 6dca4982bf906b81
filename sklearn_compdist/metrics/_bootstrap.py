from sklearn_compdist._statistics import resample_spearman

__all__ = ["resample_spearman"]
