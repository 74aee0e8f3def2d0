"""Embed a real network in the hyperbolic plane, and test whether two networks differ."""

import networkx as nx

import erlangen as er

# Characters of Les Misérables who appear together (D. E. Knuth, The Stanford GraphBase, 1993).
novel = nx.les_miserables_graph()
embedding = er.embed(novel)
print(embedding.summary())
embedding.plot().savefig("networks.png", dpi=70)

random = nx.gnm_random_graph(len(novel), novel.number_of_edges(), seed=0)
different = er.compare(novel, random, rng=0)
print(f"\n{different.summary(('the novel', 'the random graph'))}")
different.plot(("the novel", "a random graph")).savefig("networks_compared.png", dpi=70)

alike = er.compare(*(er.datasets.krioukov_graph(200, 10, rng=seed) for seed in (0, 1)), rng=0)
print(f"\nTwo draws from one model: p = {alike.pvalue:.2f}")
