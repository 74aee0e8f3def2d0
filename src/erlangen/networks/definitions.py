"""The name and the meaning of each feature of a network, by aspect."""

STRUCTURE = {
    "degree spread": "The standard deviation of the nodes' numbers of links, over their mean.",
    "degree inequality": "log(1 + mean degree) less the mean of log(1 + degree): 0 if all alike.",
    "triangle closure": "The share of two-step paths whose ends are linked.",
    "mean clustering": "The share of a node's pairs of neighbours that are linked, on average.",
    "4-cycle closure": "The share of three-step paths whose ends are linked.",
    "assortativity": "The correlation of the log degrees at a link's ends: do hubs join hubs?",
}
GEOMETRY = {
    "modularity": "How cleanly the nodes fall into two groups: near 1 if few links cross.",
    "finer modularity": "How cleanly the nodes fall into three or four groups, from 0 to 1.",
}
WEIGHTS = {
    "weight level": "The mean rank of the weights, from 0 to 1, among those of both networks.",
    "weight spread": "The standard deviation of the weights' ranks among those of both networks.",
    "strength spread": "The correlation between the weights of links that share a node.",
    "weight at hubs": "The correlation of a link's weight with the degrees at its ends.",
    "weight in clusters": "The correlation of a link's weight with its ends' common neighbours.",
    "triangle balance": "Positive if a triangle with two heavy links tends to have a heavy third.",
    "weight blocks": "Positive if nodes fall into groups with like patterns of weights.",
}
DIRECTION = {
    "reciprocity": "How far links are returned with equal weight: 0 if all go one way.",
    "hierarchy": "How far each node's links agree in pointing in or out: 0 by chance.",
    "flow to hubs": "Positive if links point from small nodes to hubs, negative if away.",
    "feedback": "1 if all triangles are cycles, -1/3 if none is, and 0 by chance.",
}
# Of whole graphs only.
SIZE = {
    "nodes": "The number of nodes.",
    "density": "The share of pairs of nodes that are linked.",
    "mean degree": "The mean number of links at a node.",
}
# A graph's ranks among its own weights say nothing of their size, so these stand in for the
# level and the spread.
SCALE = {
    "mean weight": "The mean of the weights.",
    "weight variation": "The standard deviation of the weights, over their mean size.",
}
# Of the hyperbolic model that is fitted to a graph.
FITTED = {
    "temperature": "How loosely links follow distance in the fitted hyperbolic model. It also "
    "rises with the dimension of the hidden space.",
    "angular concentration": "How far the fitted angles bunch into groups: 0 if they are uniform.",
}
DEFINITIONS = SIZE | STRUCTURE | GEOMETRY | FITTED | WEIGHTS | SCALE | DIRECTION
