from pathlib import Path

from sklearn.naive_bayes import GaussianNB


class FailsOnce(GaussianNB):
    def fit(self, X, y):
        if len(y) > 200 and not Path("has-failed").exists():
            Path("has-failed").touch()
            raise MemoryError
        return super().fit(X, y)
