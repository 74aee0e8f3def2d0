"""Embed a real network in the hyperbolic plane, and test whether networks, or groups, differ."""

import networkx as nx
import numpy as np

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

# Connectomes of 15 patients and 15 controls. In the patients, region 5 follows its system less.
rng = np.random.default_rng(0)


def connectome(patient):
    drive = rng.normal(size=(3, 300)).repeat(4, axis=0)
    drive[5] *= 0.5 if patient else 1
    return np.corrcoef(drive + rng.normal(size=(12, 300)))


patients, controls = ([connectome(patient) for _ in range(15)] for patient in (True, False))
groups = er.compare_groups(patients, controls, matched=True, rng=0)
print(f"\n{groups.summary(('patients', 'controls'))}")
