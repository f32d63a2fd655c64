"""fastText as a peer, with word bigrams and 50 dimensions. Its time includes tokenising."""

import random
import re
import tempfile
from pathlib import Path

TOKEN = re.compile(r"\w+|[^\w\s]")


class FastText:
    """With a `cutoff`, it is quantised to so many rows and retrained, and has a `size` in bytes."""

    def __init__(self, epochs=1, cutoff=None):
        self.epochs, self.cutoff = epochs, cutoff

    def fit(self, texts, labels):
        import fasttext

        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "train.txt")
            lines = list(zip(labels, self.tokenised(texts), strict=True))
            random.Random(0).shuffle(lines)  # it reads them in order, and some corpora are sorted
            path.write_text("".join(f"__label__{y} {text}\n" for y, text in lines), "utf-8")
            settings = {"epoch": self.epochs, "lr": 1.0, "verbose": 0}
            self.model = fasttext.train_supervised(str(path), wordNgrams=2, dim=50, **settings)
            if self.cutoff:
                self.model.quantize(str(path), cutoff=self.cutoff, retrain=True, **settings)
                self.model.save_model(str(path))
                self.size = path.stat().st_size
        return self

    def predict(self, texts):
        return self.model.predict(self.tokenised(texts))[0]

    @staticmethod
    def tokenised(texts):
        return [" ".join(TOKEN.findall(text.lower())) for text in texts]
