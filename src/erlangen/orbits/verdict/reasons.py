"""What a cloud looks like when it is no orbit, and what to try."""

_ASSUME = 'If you know that a cycle is there, pass group="SO(2)" and assume=True.'

REASONS = {
    "blob": "No orbit of {groups} fits better than a cloud with no structure. " + _ASSUME,
    "few": "There are too few distinct points to tell an orbit from chance. " + _ASSUME,
    "filled": "The cloud is filled in the middle: a sheet or a solid, with no hole. " + _ASSUME,
    "open": (
        "The cloud looks like an open curve: its ends do not meet. If it is part of a cycle, "
        "record the rest; if not, a one-dimensional embedding suits it better."
    ),
    "pieces": (
        "The cloud is in two or more separate pieces. If each may be an orbit, try detect_all."
    ),
    "minority": (
        "An orbit holds only a part of the rows, and the rest has structure too. Try detect_all."
    ),
    "clusters": (
        "The cloud looks like separate clusters, which no ring predicts from each other. "
        "Clustering suits it better."
    ),
    "patch": (
        "The cloud looks like an open sheet, which covers only part of any orbit. Sample more "
        "widely if it should be closed."
    ),
    "folded": (
        "The cloud crosses or folds onto itself, as a figure-eight does, so a point has no single "
        "coordinate. More columns, or the times of the rows, may tell the branches apart."
    ),
    "strands": (
        "The cloud lies in clumps or strands, with fewer dimensions than the orbit that holds "
        "them. Leave the group unnamed, or try detect_all."
    ),
    "sheet": (
        "The cloud spreads around the best orbit in a sheet or in layers, as a spiral or a band "
        "does. If the layers are separate orbits, try detect_all."
    ),
    "aperiodic": "No cycle repeats in the recording, and its states lie on no orbit.",
}
