"""Induce the senses of a word from BERT's contextual vectors.

The inducer takes any array of context vectors. This example needs the extra `neural`, and
downloads DistilBERT on first use.
"""

from sklearn.metrics import adjusted_rand_score

from sklearn_compdist import TransformerEmbedder, WardPearsonSenseInducer

MODEL, WORD = "distilbert/distilbert-base-uncased", "bank"
SENTENCES = {
    "money": [
        "The bank raised its interest rates.",
        "She opened a savings account at the bank.",
        "The bank refused to lend him more money.",
        "Shares in the bank fell sharply on Monday.",
        "He works as a cashier in a bank.",
        "My bank charges a fee for each transfer.",
    ],
    "river": [
        "We sat on the bank and watched the boats.",
        "The river burst its left bank after the storm.",
        "Willows grow along the muddy bank of the stream.",
        "He swam across and climbed the far bank.",
        "An otter slid down the bank into the water.",
        "The village lies on the north bank of the canal.",
    ],
}
texts = [text for group in SENTENCES.values() for text in group]
meanings = [meaning for meaning, group in SENTENCES.items() for _ in group]

spans = [(text.index(WORD), text.index(WORD) + len(WORD)) for text in texts]
contexts = TransformerEmbedder(MODEL, layers="middle").embed_spans(texts, spans)

inducer = WardPearsonSenseInducer().fit(contexts)
for label, text in sorted(zip(inducer.labels_, texts, strict=True)):
    print(label, text)
agreement = adjusted_rand_score(meanings, inducer.labels_)
print(f"{inducer.n_senses_} senses; adjusted Rand index against the intended ones {agreement:.2f}")
