"""How much a corpus holds."""

import pandas as pd

from lightning_app.corpus.tables import Corpus


def totals(corpus: Corpus) -> dict[str, int]:
    return {
        "lemmas": len(corpus.uses[["language", "lemma"]].drop_duplicates()),
        "uses": len(corpus.uses),
        "pairs": len(corpus.pairs),
        "judgments": len(corpus.judgments),
    }


def by_language(corpus: Corpus) -> dict[str, pd.DataFrame]:
    """The Funzac paper's Table 1 for each split: a column a language, after their average."""
    place = ["split", "language"]
    uses = corpus.uses.assign(words=[len(text.split()) for text in corpus.uses.context.tolist()])
    of_uses, of_pairs = uses.groupby(place), corpus.pairs.groupby(place)
    table = pd.DataFrame(
        {
            "uses": of_uses.size(),
            "unique contexts": of_uses.context.nunique(),
            "lemmas": of_uses.lemma.nunique(),
            "words a context": of_uses.words.mean(),
            "pairs": of_pairs.size(),
            "OGWiC labels": of_pairs.rating.count(),
            "DisWiC labels": of_pairs.disagreement.count(),
        }
    ).fillna(0)
    tables = {}
    for split in ("", "train", "dev", "test"):
        if split in table.index.get_level_values("split"):
            columns = pd.DataFrame(table.loc[split]).T.rename_axis(columns=None)
            columns.insert(0, "average", columns.mean(axis=1))
            tables[split] = columns.round().astype(int)
    return tables
