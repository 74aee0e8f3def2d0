from .embedding.embed import Embedding as Embedding
from .embedding.embed import embed as embed
from .testing.comparison import Comparison as Comparison
from .testing.comparison import compare as compare
from .testing.many import ComparisonMatrix as ComparisonMatrix
from .testing.many import compare_many as compare_many
